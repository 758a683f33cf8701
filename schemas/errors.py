"""One error family. Each message names the cause and the remedy, and is shown as it is."""


class PolivecError(Exception):
    """Something the user can mend. Commands print it without a traceback and exit with 2."""


class InputError(PolivecError):
    """A file, option or query cannot be used."""


class ModelError(PolivecError):
    """A model cannot be found, loaded or run."""


class BundleError(PolivecError):
    """A bundle is missing, damaged or made for another model."""


class RunError(PolivecError):
    """A run is missing, damaged or cannot be written."""


class ServiceError(PolivecError):
    """The Hub or an API endpoint failed or refused."""
