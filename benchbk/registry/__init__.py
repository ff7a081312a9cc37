"""What is registered: plugin discovery and registry.toml."""
