"""How far a study has come, and who is owed what."""
