"""Browsers and a Jupyter server, all kept to this machine."""

import os
import re
import secrets
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest

FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
PATIENCE = 120  # seconds; only a test that is failing waits this long


@contextmanager
def chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        pytest.skip("chromium is not on the PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


@contextmanager
def firefox():
    """The system's own, driven over WebDriver BiDi. It can look up no name."""
    path = shutil.which("firefox-esr") or shutil.which("firefox")
    if not path:
        pytest.skip("firefox is not on the PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.firefox.launch(
            channel="moz-firefox",
            executable_path=path,
            firefox_user_prefs={"network.dns.disabled": True},
        )


@contextmanager
def tab(browser, width=1100, height=900):
    """A page that cannot leave this machine. `page.outside` lists what it asked for in vain."""
    with browser.new_context(viewport={"width": width, "height": height}) as context:
        page = context.new_page()
        page.outside = []
        page.set_default_timeout(PATIENCE * 1000)

        def refuse(route):
            page.outside.append(route.request.url)
            route.abort()

        context.route(lambda url: urlsplit(url).hostname not in (None, "127.0.0.1"), refuse)
        yield page


@contextmanager
def jupyter_lab(folder, home):
    """Serve `folder`, with all of Jupyter's own files in `home`. Yields the address of a path."""
    token = secrets.token_hex(16)
    names = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    environment = os.environ | dict.fromkeys(names, str(home)) | {"JUPYTER_TOKEN": token}
    options = [
        *("--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"),
        *("--LabApp.extension_manager=readonly", "--LabApp.expose_app_in_browser=True"),
        *("--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate", "--LabApp.news_url="),
    ]
    command, log = [sys.executable, "-m", "jupyterlab", *options], home / "server.log"
    with (
        log.open("w") as output,
        subprocess.Popen(command, cwd=folder, env=environment, stderr=output) as server,
    ):
        try:
            deadline = time.monotonic() + PATIENCE
            while not (url := re.search(r"(http://127\.0\.0\.1:[1-9]\d*)/lab", log.read_text())):
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.1)
            yield lambda path: f"{url[1]}/{path}?token={token}"
        finally:
            server.terminate()


def run_all_cells(page, address):
    """Open a notebook in JupyterLab, with every cell drawn, and run it."""
    page.goto(address)
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'"
    )
    page.evaluate(
        """async () => {
            const notebook = jupyterapp.shell.currentWidget.content;
            notebook.notebookConfig = {...notebook.notebookConfig, windowingMode: "none"};
            await jupyterapp.commands.execute("notebook:run-all-cells");
        }"""
    )
