"""The terms that compare a picture with its caption."""
