from .scores import scaled_scores

__all__ = ["scaled_scores"]
