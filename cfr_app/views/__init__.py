"""The sections of each page. A page script only arranges them."""
