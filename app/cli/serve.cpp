#include "app/cli/commands.h"
#include "app/dap/adapter.h"
#include "app/lsp/server.h"

#include <QEventLoop>

#include <csignal>

namespace tilescope {
namespace {

template<typename Service>
void serve(Service& service)
{
    std::signal(SIGPIPE, SIG_IGN); // a client that goes away must not keep us from ending our children
    QEventLoop loop;
    QObject::connect(&service, &Service::finished, &loop, &QEventLoop::quit);
    loop.exec();
}

} // namespace

ExitStatus runDap()
{
    Adapter adapter;
    serve(adapter);
    return ExitFine;
}

ExitStatus runLsp(Compiler& compiler)
{
    lsp::Server server(compiler, windowProgram());
    serve(server);
    return server.wasShutDown() ? ExitFine : ExitKernelErrors; // the protocol asks for 1
}

} // namespace tilescope
