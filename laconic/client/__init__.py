"""Uses a site through its HTTP API. `laconic.api.connect` is the way in."""
