"""The headings, links and code blocks of marked-up text, in exact offsets."""
