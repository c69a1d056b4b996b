"""The web viewer: the same pages and data, served from an output folder or exported as a static site."""
