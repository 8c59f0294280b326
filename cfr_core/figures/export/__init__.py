"""Any figure laid out for a journal or a slide."""
