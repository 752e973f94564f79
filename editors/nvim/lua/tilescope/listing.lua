-- A scratch buffer beside a source buffer, which holds one listing of one of its kernels and follows it.
local link = require("tilescope.link")

local M = {}

---@class tilescope.View
---@field source integer
---@field buffer integer
---@field listing table The server's last answer
---@field version integer The source's version when that was asked for
---@field problem? string Why the last refresh failed

---@type table<integer, tilescope.View> By source buffer
local views = {}
---@type table<integer, {client: vim.lsp.Client, id: integer?, choice: table, is_opening: boolean}> By source buffer
local pending = {}

-- Neovim's own "sass" is the style sheet language.
local syntaxes = { cuda = "cuda", python = "python", ptx = "ptx", sass = "asm" }
local usual_kinds = { "source", "tir", "lowered", "cuda", "host", "ptx", "sass" }

local function client_of(source)
  return vim.lsp.get_clients({ bufnr = source, name = "tilescope" })[1]
end

local function current_view()
  local current = vim.api.nvim_get_current_buf()
  return views[current] or vim.iter(vim.tbl_values(views)):find(function(view)
    return view.buffer == current
  end)
end

local function redraw(view)
  local is_stale = view.problem ~= nil or view.version ~= vim.lsp.util.buf_versions[view.source]
  local title = ("%s: %s"):format(view.listing.kernel, view.listing.title)
  if is_stale then
    title = ("%s (out of date: %s)"):format(title, view.problem and view.problem:match("[^\n]*") or "compiling")
    link.clear(view)
  else
    link.update(view)
  end
  -- Through a variable, since a winbar evaluates what follows a % in its own text.
  vim.b[view.buffer].tilescope_title = title
end

local function cancel(source)
  local request = pending[source]
  pending[source] = nil
  if request and request.id and request.client.requests[request.id] then
    request.client:cancel_request(request.id)
  end
end

local function create_view(source)
  local view = { source = source, buffer = vim.api.nvim_create_buf(false, true) }
  vim.bo[view.buffer].bufhidden = "wipe"
  vim.bo[view.buffer].modeline = false
  vim.bo[view.buffer].undolevels = -1
  local group = vim.api.nvim_create_augroup("tilescope.listing." .. source, {})
  for _, buffer in ipairs({ source, view.buffer }) do
    vim.api.nvim_create_autocmd({ "CursorMoved", "TextChanged", "TextChangedI" }, {
      group = group,
      buffer = buffer,
      callback = function()
        redraw(view)
      end,
    })
    vim.api.nvim_create_autocmd(buffer == source and { "BufDelete", "BufWipeout" } or "BufWipeout", {
      group = group,
      buffer = buffer,
      callback = function()
        cancel(source)
        link.clear(view)
        views[source] = nil
        vim.api.nvim_del_augroup_by_id(group)
        vim.schedule(function()
          if vim.api.nvim_buf_is_valid(view.buffer) then
            vim.api.nvim_buf_delete(view.buffer, { force = true })
          end
        end)
      end,
    })
  end
  views[source] = view
  return view
end

local function fill(view, listing)
  local buffer = vim.bo[view.buffer]
  if not view.listing or view.listing.text ~= listing.text then
    buffer.modifiable = true
    vim.api.nvim_buf_set_lines(view.buffer, 0, -1, false, vim.split(listing.text:gsub("\n$", ""), "\n"))
    buffer.modifiable = false
  end
  -- The syntax and not the file type, which would bring other language servers to generated code.
  buffer.syntax = syntaxes[listing.language] or ""
  local name = ("tilescope://%d/%s.%s"):format(view.source, listing.kernel, listing.kind)
  if vim.api.nvim_buf_get_name(view.buffer) ~= name then
    vim.api.nvim_buf_call(view.buffer, function()
      vim.cmd.file({ vim.fn.fnameescape(name), mods = { keepalt = true, silent = true } })
    end)
  end
  view.listing = listing
end

local function show(view)
  if vim.fn.bufwinid(view.buffer) == -1 then
    local beside = math.max(vim.fn.bufwinid(view.source), 0)
    local window = vim.api.nvim_open_win(view.buffer, false, { split = "right", win = beside })
    vim.wo[window][0].wrap = false
    vim.wo[window][0].winbar = "%{b:tilescope_title}"
  end
end

local function ask(client, source, choice, is_opening)
  cancel(source)
  local request = { client = client, choice = choice, is_opening = is_opening }
  pending[source] = request
  local version = vim.lsp.util.buf_versions[source]
  local params = vim.tbl_extend("error", choice, { textDocument = vim.lsp.util.make_text_document_params(source) })
  local _, id = client:request("tilescope/listing", params, function(err, listing)
    if pending[source] ~= request then
      return
    end
    pending[source] = nil
    if not vim.api.nvim_buf_is_loaded(source) then
      return
    elseif err and is_opening then
      vim.notify("Tilescope: " .. err.message, vim.log.levels.ERROR)
      return M.refresh(source)
    end
    local view = views[source] or create_view(source)
    view.problem = err and err.message
    if not err then
      view.version = version
      fill(view, listing)
    end
    if is_opening then
      show(view)
    end
    redraw(view)
  end, source)
  request.id = id
end

--- Shows a listing when the kernel has been compiled.
---@param choice {kernel: string?, kind: string?, position: lsp.Position?}
function M.open(source, choice)
  local client = client_of(source)
  if client then
    ask(client, source, choice, true)
  else
    vim.notify("Tilescope is not attached to this buffer; see :checkhealth vim.lsp", vim.log.levels.ERROR)
  end
end

--- Opens the kernel at the cursor, or switches the listing that holds the cursor to another kind.
function M.open_at_cursor(kind)
  local current = vim.api.nvim_get_current_buf()
  local view = current_view()
  if view and view.buffer == current then
    M.open(view.source, { kernel = view.listing.kernel, kind = kind })
  else
    M.open(current, { position = { line = vim.fn.line(".") - 1, character = 0 }, kind = kind })
  end
end

--- Asks again for the listing that is shown for a buffer, or that is about to be.
function M.refresh(source)
  local client, request, view = client_of(source), pending[source], views[source]
  if client and request then
    ask(client, source, request.choice, request.is_opening)
  elseif client and view then
    ask(client, source, { kernel = view.listing.kernel, kind = view.listing.kind }, false)
  end
end

--- The kinds of listing that the current kernel has, or the usual ones until the server has said.
function M.kinds()
  local view = current_view()
  return view and vim.tbl_map(function(entry)
    return entry.kind
  end, view.listing.kinds) or usual_kinds
end

return M
