"""The document way in: Markdown, LaTeX and notebooks become claims."""
