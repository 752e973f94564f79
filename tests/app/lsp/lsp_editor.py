"""An editor as the tests play it: pytest-lsp's client in front of the real binary."""

import asyncio
import contextlib
import os
from pathlib import Path

import pytest_lsp
from lsprotocol import types
from pytest_lsp.client import DEFAULT_CLIENT_FEATURES, register_lsp_features

ROOT = Path(__file__).resolve().parents[3]
BINARY = os.environ.get("TILESCOPE_BINARY", str(ROOT / "build/bin/tilescope"))
GEMM = (ROOT / "examples/gemm.py").read_text()
PATIENCE = 240


def case(name):
    return (ROOT / "tests/data/cases" / name).read_text()


def environment(home):
    return {**os.environ, **{f"XDG_{kind}_HOME": str(home / kind.lower()) for kind in ("CONFIG", "DATA", "CACHE")}}


async def until(condition):
    """Returns the first true result of `condition`, which may be a coroutine function."""
    for _ in range(PATIENCE * 50):
        result = condition()
        if result := await result if asyncio.iscoroutine(result) else result:
            return result
        await asyncio.sleep(0.02)
    raise TimeoutError


class Editor:
    def __init__(self, folder, home, encoding):
        self.folder, self.home, self.encoding = folder, home, encoding
        self.client = pytest_lsp.LanguageClient()
        self.server = None
        self.questions = []
        self.answer = None
        self.refreshes = []
        self.changed_listings = []
        self.run_output = []
        self.versions = {}
        features = {
            types.WINDOW_SHOW_MESSAGE_REQUEST: lambda params: self._reply(params),
            types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS: lambda params: self._publish(params),
            "tilescope/listingsChanged": lambda params: self.changed_listings.append(params.uri),
            "tilescope/runOutput": lambda params: self.run_output.append(params.text),
        }
        for name in ("inlayHint", "codeLens", "semanticTokens"):
            features[f"workspace/{name}/refresh"] = lambda _, name=name: self.refreshes.append(name)
        register_lsp_features(self.client, {**DEFAULT_CLIENT_FEATURES, **features})

    def _reply(self, params):
        self.questions.append(params.message)
        return next((action for action in params.actions if action.title == self.answer), None)

    def _publish(self, params):
        self.client.diagnostics[params.uri] = params.diagnostics
        self.versions[params.uri] = params.version

    def open(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        return Document(self, path.as_uri(), text)

    def configure(self, **options):
        self.client.workspace_did_change_configuration(types.DidChangeConfigurationParams({"tilescope": options}))

    async def execute(self, command, **argument):
        params = types.ExecuteCommandParams(f"tilescope.{command}", arguments=[argument])
        return await self.client.workspace_execute_command_async(params)


@contextlib.asynccontextmanager
async def editing(folder, home, options=None, encoding="utf-16", profile="neovim@v0.11.0"):
    folder.mkdir(parents=True, exist_ok=True)
    editor = Editor(folder, home, encoding)
    capabilities = pytest_lsp.client_capabilities(profile)
    capabilities.general = types.GeneralClientCapabilities(position_encodings=[encoding])
    capabilities.workspace.code_lens = types.CodeLensWorkspaceClientCapabilities(refresh_support=True)
    await editor.client.start_io(BINARY, "lsp", env=environment(home))
    try:
        params = types.InitializeParams(capabilities, root_uri=folder.as_uri(), initialization_options=options)
        editor.server = (await editor.client.initialize_session(params)).capabilities
        yield editor
    finally:
        await editor.client.shutdown_session()
        await editor.client.stop()


class Document:
    """Places are named by the text there: `"T.ge|mm"` is inside the first `T.gemm`."""

    def __init__(self, editor, uri, text):
        self.editor, self.client, self.uri, self.text, self.version = editor, editor.client, uri, text, 1
        self.id = types.TextDocumentIdentifier(uri)
        self.client.text_document_did_open(
            types.DidOpenTextDocumentParams(types.TextDocumentItem(uri, "python", self.version, text))
        )

    def lines(self, text=None):
        return (self.text if text is None else text).replace("\r\n", "\n").replace("\r", "\n").split("\n")

    def width(self, text):
        codec, size = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}[
            self.editor.encoding
        ]
        return len(text.encode(codec)) // size

    def position(self, index):
        before = self.lines(self.text[:index])
        return types.Position(len(before) - 1, self.width(before[-1]))

    def at(self, place):
        return self.position(self.text.index(place.replace("|", "")) + max(place.find("|"), 0))

    def index(self, position):
        """Fails for a position outside the text, or inside a character."""
        line = self.lines()[position.line]
        column = [self.width(line[:end]) for end in range(len(line) + 1)].index(position.character)
        start = 0
        for earlier in self.lines()[: position.line]:
            start += len(earlier) + (2 if self.text.startswith("\r\n", start + len(earlier)) else 1)
        return start + column

    def slice(self, range_):
        return self.text[self.index(range_.start) : self.index(range_.end)]

    def splice(self, begin, end, text):
        change = types.TextDocumentContentChangePartial(types.Range(self.position(begin), self.position(end)), text)
        self.text = self.text[:begin] + text + self.text[end:]
        self.version += 1
        identifier = types.VersionedTextDocumentIdentifier(self.version, self.uri)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(identifier, [change]))

    def replace(self, old, new):
        self.splice(self.text.index(old), self.text.index(old) + len(old), new)

    def apply(self, action):
        (edit,) = action.edit.changes[self.uri]
        self.splice(self.index(edit.range.start), self.index(edit.range.end), edit.new_text)

    def close(self):
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.id))

    async def hints(self, range_=None):
        range_ = range_ or types.Range(types.Position(0, 0), types.Position(1 << 30, 0))
        return await self.client.text_document_inlay_hint_async(types.InlayHintParams(self.id, range_))

    async def hint_on(self, place):
        return "; ".join(hint.label for hint in await self.hints() if hint.position.line == self.at(place).line)

    async def diagnostics(self):
        await until(lambda: self.editor.versions.get(self.uri) == self.version)
        return list(self.client.diagnostics[self.uri])

    async def hover(self, place):
        found = await self.client.text_document_hover_async(types.HoverParams(self.id, self.at(place)))
        return found and found.contents.value

    async def completions(self, place):
        found = await self.client.text_document_completion_async(types.CompletionParams(self.id, self.at(place)))
        return found and {item.label: item for item in found.items}

    async def signature(self, place):
        return await self.client.text_document_signature_help_async(types.SignatureHelpParams(self.id, self.at(place)))

    async def definition(self, place):
        return await self.client.text_document_definition_async(types.DefinitionParams(self.id, self.at(place)))

    async def symbols(self):
        return await self.client.text_document_document_symbol_async(types.DocumentSymbolParams(self.id))

    async def lenses(self):
        found = await self.client.text_document_code_lens_async(types.CodeLensParams(self.id))
        return found and [lens.command for lens in found]

    async def status(self):
        return (await self.lenses())[0].title

    async def actions(self, place):
        range_ = types.Range(self.at(place), self.at(place))
        return await self.client.text_document_code_action_async(
            types.CodeActionParams(self.id, range_, types.CodeActionContext([]))
        )

    async def tokens(self):
        """(line, text, modifiers) for each."""
        found = await self.client.text_document_semantic_tokens_full_async(types.SemanticTokensParams(self.id))
        names = self.editor.server.semantic_tokens_provider.legend.token_modifiers
        result, line, column = [], 0, 0
        for down, right, length, _, bits in zip(*[iter(found.data if found else [])] * 5):
            line, column = line + down, right if down else column + right
            text = self.slice(types.Range(types.Position(line, column), types.Position(line, column + length)))
            result.append((line, text, {name for bit, name in enumerate(names) if bits >> bit & 1}))
        return result

    async def listing(self, **params):
        return await self.client.protocol.send_request_async(
            "tilescope/listing", {"textDocument": {"uri": self.uri}, **params}
        )
