"""The web servers and the proxy of docker-compose.yml, each run by its own command as a plain process."""

import re
import shutil
import ssl

import yaml

from tests.services import free_port, missing, wait_until
from tests.system.site import ROOT

COMPOSE = yaml.safe_load((ROOT / "docker-compose.yml").read_text())
SERVICES = COMPOSE["services"]
# A certificate from Caddy's own authority, which it is not to install, and nothing beyond loopback.
ON_LOOPBACK = "admin off\nlocal_certs\nskip_install_trust\nauto_https disable_redirects\ndefault_bind 127.0.0.1"


def on_loopback(port, command):
    return [re.sub(r"[\d.]+:8000", f"127.0.0.1:{port}", part) for part in command]


def start_servers_and_proxy(site, port):
    """Serves https://localhost:PORT, whose certificate `site.trust` accepts."""
    if not shutil.which("caddy"):
        missing("Caddy 2.11", "see caddyserver.com")
    caddyfile = COMPOSE["configs"]["Caddyfile"]["content"].replace("admin off", ON_LOOPBACK)
    caddyfile = caddyfile.replace("${LACONIC_DOMAIN}", f"localhost:{port}")
    for service, own_port in (("web", site.port), ("game", free_port())):
        setattr(site, service, site.listen(own_port, *on_loopback(own_port, SERVICES[service]["command"])))
        caddyfile = caddyfile.replace(f"{service}:8000", f"127.0.0.1:{own_port}")
    (site.folder / "Caddyfile").write_text(caddyfile)
    command = [part.removeprefix("/etc/caddy/") for part in SERVICES["proxy"]["command"]]
    site.listen(port, *command, XDG_DATA_HOME=str(site.folder), XDG_CONFIG_HOME=str(site.folder))
    wait_until(lambda: "certificate obtained successfully" in site.log)
    site.trust = ssl.create_default_context(cafile=site.folder / "caddy/pki/authorities/local/root.crt")
