-- Neovim 0.12 keeps code lenses up to date itself, and 0.11 leaves that to us.
local M = {}

local is_built_in = vim.lsp.codelens.enable ~= nil

-- `vim.lsp.codelens.refresh` would drop a request made while another is under way.
local function request(client, buffer)
  local params = { textDocument = vim.lsp.util.make_text_document_params(buffer) }
  client:request("textDocument/codeLens", params, vim.lsp.codelens.on_codelens, buffer)
end

function M.enable(client, buffer)
  if is_built_in then
    vim.lsp.codelens.enable(true, { bufnr = buffer })
    return
  end
  request(client, buffer)
  vim.api.nvim_create_autocmd({ "TextChanged", "InsertLeave" }, {
    group = vim.api.nvim_create_augroup("tilescope.lenses." .. buffer, {}),
    buffer = buffer,
    callback = function()
      if client.attached_buffers[buffer] then
        request(client, buffer)
      end
    end,
  })
end

function M.on_refresh(err, params, context)
  local built_in = vim.lsp.handlers[context.method]
  if built_in then
    return built_in(err, params, context)
  end
  local client = vim.lsp.get_client_by_id(context.client_id)
  for buffer in pairs(client and client.attached_buffers or {}) do
    request(client, buffer)
  end
  return vim.NIL
end

return M
