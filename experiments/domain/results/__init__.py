"""A study's minimal images, reports and exports."""
