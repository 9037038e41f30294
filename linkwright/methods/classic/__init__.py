"""The classic methods. `presets` names each one's stages, and `stages` runs them."""
