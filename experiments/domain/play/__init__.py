"""A participant's session, from arrival to the last page."""
