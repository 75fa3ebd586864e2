"""What brings the stores of earlier formats up to date. Each numbered script is one format."""
