"""What the site's settings plug into Django: file storage, logs and outages."""
