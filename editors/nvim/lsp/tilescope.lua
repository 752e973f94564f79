---@type vim.lsp.Config
return {
  cmd = { "tilescope", "lsp" },
  filetypes = { "python", "cuda", "cpp", "hip" },
  root_markers = { "pyproject.toml", "setup.py", ".git" },
  capabilities = { workspace = { codeLens = { refreshSupport = true } } },

  -- Neovim sends `settings` only after the handshake, and the server should start with them.
  before_init = function(params, config)
    params.initializationOptions = require("tilescope.options").of(config)
  end,

  handlers = {
    ["tilescope/listingsChanged"] = function(_, params)
      require("tilescope.listing").refresh(vim.uri_to_bufnr(params.uri))
    end,
    ["tilescope/runOutput"] = function(...)
      require("tilescope.run").on_output(...)
    end,
    ["workspace/codeLens/refresh"] = function(...)
      return require("tilescope.lenses").on_refresh(...)
    end,
  },

  commands = {
    ["tilescope.openListing"] = function(command, context)
      local argument = command.arguments[1]
      require("tilescope.listing").open(context.bufnr, { kernel = argument.kernel, kind = argument.kind })
    end,
    ["tilescope.debug"] = function(command)
      require("tilescope.dap").debug(vim.uri_to_fname(command.arguments[1].uri))
    end,
    ["tilescope.debugTest"] = function(command, context)
      require("tilescope.dap").debug_test(context.bufnr, command.arguments[1].position)
    end,
  },
}
