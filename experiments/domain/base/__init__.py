"""What every subject needs: access, jobs, the photo store and plain SQL."""
