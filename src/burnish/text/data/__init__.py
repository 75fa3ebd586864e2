"""JSON, YAML, TOML and CSV as data."""
