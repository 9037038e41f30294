"""The latent-class mixture behind the automatic method. The manual has its equations."""
