"""A challenge's files and their scoring. The site and `laconic challenge` both use these, so their scores agree."""
