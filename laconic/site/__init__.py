"""What the site's settings plug into Django: file storage, lanes for requests, logs and outages."""
