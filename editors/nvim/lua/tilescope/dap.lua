-- The entries for nvim-dap. They take the command, the interpreter and the host from the language server's configuration.
local M = {}

local function server_config()
  local client = vim.lsp.get_clients({ bufnr = 0, name = "tilescope" })[1]
  return client and client.config or vim.lsp.config.tilescope
end

function M.adapter(callback)
  local config = server_config()
  callback({
    type = "executable",
    command = type(config.cmd) == "table" and config.cmd[1] or "tilescope",
    args = { "dap" },
    enrich_config = function(launch, on_config)
      local options = require("tilescope.options").of(config)
      on_config(vim.tbl_extend("keep", launch, { pythonPath = options.pythonPath, on = options.host }))
    end,
  })
end

M.configuration = { type = "tilescope", request = "launch", name = "Debug CUDA Kernel", program = "${file}" }

--- Adds the adapter and a Python configuration to nvim-dap, unless it has them.
---@param options? table Launch options, such as `cudaGdbPath`
---@return table configuration The first of Tilescope's
function M.setup(options)
  local dap = require("dap")
  dap.adapters.tilescope = dap.adapters.tilescope or M.adapter
  dap.configurations.python = dap.configurations.python or {}
  local configuration = vim.iter(dap.configurations.python):find(function(other)
    return other.type == "tilescope"
  end)
  if not configuration then
    configuration = vim.deepcopy(M.configuration)
    table.insert(dap.configurations.python, configuration)
  end
  for name, value in pairs(options or {}) do
    configuration[name] = value
  end
  return configuration
end

local function start(launch)
  local has_dap, dap = pcall(require, "dap")
  if has_dap then
    local configuration = vim.tbl_extend("force", M.setup(), launch)
    configuration.program = launch.program
    dap.run(configuration)
  else
    vim.notify("Tilescope: debugging needs nvim-dap; or run `tilescope debug` in a terminal", vim.log.levels.ERROR)
  end
end

function M.debug(file)
  start({ program = file })
end

--- The test at that position of the buffer, or else at the cursor.
function M.debug_test(buffer, position)
  local client = vim.lsp.get_clients({ bufnr = buffer, name = "tilescope" })[1]
  if not client then
    return vim.notify("Tilescope is not attached to this buffer", vim.log.levels.WARN)
  end
  client:request("tilescope/testLaunch", {
    textDocument = vim.lsp.util.make_text_document_params(buffer),
    position = position or vim.lsp.util.make_position_params(0, client.offset_encoding).position,
  }, function(err, launch)
    if err then
      return vim.notify(err.message, vim.log.levels.ERROR)
    end
    start(launch)
  end, buffer)
end

return M
