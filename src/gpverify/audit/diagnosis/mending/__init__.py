"""Which edit of a document mends its failing steps, and so which line holds the mistake."""
