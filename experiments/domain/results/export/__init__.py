"""A study's data as tables and bundles. Previews, platform ids and every kind of secret stay out."""
