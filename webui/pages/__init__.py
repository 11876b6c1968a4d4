"""One blueprint a page. A GET draws the whole page; a POST runs an operation and answers with a toast."""

import importlib
import pkgutil

BLUEPRINTS = [importlib.import_module(page.name).blueprint for page in pkgutil.iter_modules(__path__, f"{__name__}.")]
