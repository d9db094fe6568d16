"""A generated head CT whose true labels are known."""

from medclust_gui.ct.phantom.head import make_phantom

__all__ = ["make_phantom"]
