"""The middleware pair, and the record that it keeps in other spiders."""
