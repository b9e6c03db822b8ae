"""What a crawl makes of each URL: rules, scope, depth and guards."""
