"""Reports about checks and stored runs. Nothing here changes a draft."""
