"""What a page says about its names without directives: domains, definitions and sorts."""
