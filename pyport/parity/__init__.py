"""`verify`: the notebook's stages in R beside the port's."""
