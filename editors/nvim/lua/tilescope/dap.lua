-- The entries for nvim-dap. They take the command and the interpreter from the language server's configuration.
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
      on_config(vim.tbl_extend("keep", launch, { pythonPath = require("tilescope.options").of(config).pythonPath }))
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

function M.debug(file)
  local has_dap, dap = pcall(require, "dap")
  if has_dap then
    dap.run(vim.tbl_extend("force", M.setup(), { program = file }))
  else
    vim.notify("Tilescope: debugging needs nvim-dap; or run `tilescope debug` in a terminal", vim.log.levels.ERROR)
  end
end

return M
