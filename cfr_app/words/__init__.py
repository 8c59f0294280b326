"""The sentences and headings that pages and commands share, a module for each subject."""
