"""Follows the launches of an unedited script on a real GPU, and times, profiles or checks them."""
