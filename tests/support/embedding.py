import subprocess
import sys

from rememo.store.semantic.model import DEFAULT_MODEL, Model


def real_model(request):
    """The default model, downloaded once into pytest's cache."""
    model = Model(DEFAULT_MODEL, request.config.cache.mkdir("models"))
    if not model.is_on_disk():
        # In a process of its own, since the hub's library reads HF_HUB_OFFLINE only once.
        fetch = "import sys, pathlib, rememo.store.semantic.model as s\n"
        fetch += "s.Model(s.DEFAULT_MODEL, pathlib.Path(sys.argv[1])).fetch()"
        subprocess.run([sys.executable, "-c", fetch, model.folder.parent], check=True)
    return model
