"""The page behind `limner view`. Its routes serve that page alone and are not a public interface."""
