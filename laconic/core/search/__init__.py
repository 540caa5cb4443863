"""The top-down search for minimal images."""
