"""wget and curl. They find a URL among the lab's material, and never reach a network."""
