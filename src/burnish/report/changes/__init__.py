"""What a stored run changed, cut into the sentences and lines that a report shows."""
