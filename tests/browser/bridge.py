"""The kernel's side of the harness: runs the code that a test sends through the page."""

import ast
import json
import traceback
from itertools import count
from pathlib import Path

import ipywidgets
import numpy as np
import pandas as pd
from IPython import get_ipython

import slem
import slem.datasets
import slem_widgets
from slem_widgets.runtime.scripted import Scripted, module
from slem_widgets.view import close_tree


class Bridge(Scripted):
    _esm = module(Path(__file__).with_suffix(".js"))


def run(code):
    tree = ast.parse(code)
    last = tree.body.pop() if isinstance(tree.body[-1], ast.Expr) else None
    exec(compile(tree, "<test>", "exec"), names)
    return last and eval(compile(ast.Expression(last.value), "<test>", "eval"), names)


def plain(value):
    if isinstance(value, set | frozenset):
        return sorted(value)
    return value.tolist() if hasattr(value, "tolist") else str(value)


def answer(widget, message, _):
    try:
        reply = json.dumps({"value": run(message["code"])}, default=plain)
        reply = json.dumps(json.loads(reply, parse_constant=lambda _: None))
    except Exception:
        reply = json.dumps({"error": traceback.format_exc()})
    widget.send({"id": message["id"], "reply": reply})


def states():
    found = (getattr(value, "state", value) for value in list(names.values()))
    return [state for state in found if isinstance(state, slem_widgets.ExplorerState)]


def mount():
    mark = f"mounted-{next(mounts)}"
    stage.children = [names.get("widget", names.get("ex")).add_class(mark)]
    return mark


def unmount():
    shown, stage.children = stage.children, []
    for state in states():
        state.close()
    for widget in shown:
        close_tree(widget)
    names.clear()
    names.update(start)


def settle():
    for state in states():
        state.wait()


mounts = count()
start = {name: getattr(slem_widgets, name) for name in slem_widgets.__all__}
start.update(slem=slem, slem_widgets=slem_widgets, np=np, pd=pd, ipywidgets=ipywidgets)
start.update(get_ipython=get_ipython, mount=mount, unmount=unmount, settle=settle)
names = dict(start)
bridge = Bridge()
bridge.on_msg(answer)
stage = ipywidgets.VBox(layout={"max_width": "940px"}).add_class("test-host")
host = ipywidgets.VBox([stage, bridge])
