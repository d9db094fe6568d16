from tests.ui.driver import driver  # noqa: F401
