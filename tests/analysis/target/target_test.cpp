#include "analysis/target/occupancy.h"
#include "tests/support/support.h"

#include <QJsonDocument>
#include <QScopeGuard>

namespace tilescope::test {

class TargetTest : public QObject {
    Q_OBJECT

    static QString choice(const QByteArray& decorator, const QByteArray& rest = {}, const QString& typed = {})
    {
        Options options;
        options.target = typed.isEmpty() ? std::nullopt : std::optional(parseTarget(typed).target);
        const SnapshotPtr snapshot =
            analyseStatically(imports + ("@tilelang.jit(" + decorator + ")\ndef k():\n    pass\n" + rest), options);
        const TargetChoice& target = snapshot->selected()->plan->target;
        return target.target.shortName() + ' ' + originName(target.origin);
    }

private slots:
    void spellings_data()
    {
        QTest::addColumn<QByteArray>("json");
        const auto rows = [](const char* json, const QByteArrayList& spellings) {
            for (const QByteArray& spelling : spellings)
                QTest::newRow(spelling.constData()) << QByteArray(json);
        };
        rows(R"({"arch":"sm_80","kind":"cuda"})",
             {"sm_80", "SM80", "8.0", "A100", "NVIDIA A100", "'sm_80'", "cuda -arch=sm_80",
              R"(Target("cuda -arch=sm_80"))", "{'kind': 'cuda', 'arch': 'sm_80',}",
              R"(tvm.target.Target({"kind": "cuda", "arch": "sm_80"}))"});
        rows(R"({"arch":"sm_90a","kind":"cuda"})", {"H100", "sm90a", "h200"});
        rows(R"({"arch":"sm_90","kind":"cuda"})", {"sm_90"});
        rows(R"({"kind":"hip","mcpu":"gfx942"})",
             {"gfx942", "hip -mcpu=gfx942", "MI300X", R"({"kind": "hip", "mcpu": "gfx942"})"});
        rows(R"({"arch":"sm_100f","code":["sm_100a"],"kind":"cuda","max_num_threads":512})",
             {"cuda -arch=sm_100f -code=sm_100a -max_num_threads=512",
              "{'kind': 'cuda', 'arch': 'sm_100f', 'code': ['sm_100a'], 'max_num_threads': 512}"});
        rows(R"({"kind":"llvm","mcpu":"znver3"})", {"llvm -mcpu=znver3"});
        rows(R"({"arch":"sm_90a","kind":"cutedsl"})", {"cutedsl sm_90a", "cutedsl -arch=sm_90a"});
        rows(R"({"kind":"metal"})", {"metal"});
        rows(R"({"kind":""})", {"auto"});
    }

    void spellings()
    {
        const ParsedTarget parsed = parseTarget(QTest::currentDataTag());
        QCOMPARE(parsed.error, QString());
        QTEST(QJsonDocument(parsed.target.toJson()).toJson(QJsonDocument::Compact), "json");
    }

    void aWrongTargetGetsTheNearestAndTheList()
    {
        const QString error = parseTarget("sm_900a").error;
        QVERIFY2(error.contains("the nearest is sm_90a") && error.contains("gfx942") && error.contains("webgpu"),
                 qPrintable(error));
        QVERIFY(parseTarget("sm_80a").error.contains("the nearest is sm_80"));
        QVERIFY(parseTarget("hip -mcpu=sm_80").error.contains("not an architecture of the hip kind"));
        QVERIFY(parseTarget("{'arch': 'sm_80'}").error.contains("needs a kind"));
    }

    void sourcesHaveAnOrder()
    {
        const QByteArray call = "tilelang.compile(k(), target=ARCH)\n";
        const QByteArray directive = "# <typecheck> target=sm_89\n";
        QCOMPARE(choice("target='sm_80'", "ARCH = 'sm_86'\n" + call + directive, "sm_75"), "sm_75 user");
        QCOMPARE(choice("target='sm_80'", "ARCH = 'sm_86'\n" + call + directive), "sm_89 directive");
        QCOMPARE(choice("target='sm_80'", "ARCH = 'sm_86'\n" + call), "sm_86 call-site");
        qputenv("TILELANG_DEFAULT_TARGET", R"({"kind": "hip", "mcpu": "gfx90a"})");
        const auto restore = qScopeGuard([] { qunsetenv("TILELANG_DEFAULT_TARGET"); });
        QCOMPARE(choice("target='sm_80'", "ARCH = 'auto'\n" + call), "sm_80 decorator");
        QCOMPARE(choice("target=tilelang.utils.determine_target('auto')"), "gfx90a environment");
        QCOMPARE(choice("target='cuda'"), "sm_90a assumed");
        QCOMPARE(choice("", "", "auto"), "sm_90a assumed");
    }

    void theDefaultFitsTheInstructions()
    {
        QCOMPARE(choice(""), "sm_90a assumed");
        QCOMPARE(choice("", "    T.tcgen05_gemm(a, b, c)\n"), "sm_100a assumed");
        QCOMPARE(choice("", "    T.tvm_mfma(a, b, c)\n"), "gfx942 assumed");
        const SnapshotPtr cute = analyseStatically(
            "from cutlass import cute\n@cute.kernel\ndef k(a):\n    cute.arch.issue_clc_query(a, a)\n");
        QCOMPARE(cute->selected()->plan->target.target.shortName(), "sm_100a");
    }

    void driversNamesFindTheirModels()
    {
        const QMap<QString, int> smCounts{{"NVIDIA H20", 78},
                                          {"NVIDIA H20-3e", 78},
                                          {"NVIDIA H200", 132},
                                          {"NVIDIA H100 80GB HBM3", 132},
                                          {"NVIDIA H100 PCIe", 114},
                                          {"NVIDIA A100-SXM4-80GB", 108},
                                          {"NVIDIA A100 80GB PCIe", 108},
                                          {"NVIDIA A10", 72},
                                          {"NVIDIA A10G", 80},
                                          {"NVIDIA L20", 92},
                                          {"Tesla V100-SXM2-16GB", 80},
                                          {"NVIDIA GeForce RTX 4090 Laptop GPU", 76},
                                          {"NVIDIA GH200 480GB", 132},
                                          {"NVIDIA RTX PRO 6000 Blackwell Server Edition", 188},
                                          {"AMD Instinct MI350X", 256},
                                          {"NVIDIA GeForce RTX 3050", 0},
                                          {"NVIDIA GeForce RTX 5090 Laptop GPU", 0}};
        for (const auto& [name, count] : smCounts.asKeyValueRange())
            QVERIFY2((findGpu(name) ? findGpu(name)->smCount : 0) == count, qPrintable(name));
        for (const Gpu& gpu : gpus())
            QCOMPARE(findGpu(gpu.name), &gpu);
    }

    void theLocalGpuIsTheOneThatAProgramGets()
    {
        const QByteArray path = qgetenv("PATH");
        const auto restore = qScopeGuard([&] {
            qputenv("PATH", path);
            qputenv("CUDA_VISIBLE_DEVICES", "-1");
            qunsetenv("CUDA_DEVICE_ORDER");
        });
        const auto local = [](const QByteArray& visible) {
            qputenv("CUDA_VISIBLE_DEVICES", visible);
            const LocalGpu gpu;
            return !QTest::qWaitFor([&gpu] { return gpu.isSettled(); }, patience) || !gpu.target()
                       ? QString()
                       : gpu.target()->gpu + (gpu.target()->model() ? "" : ", no model");
        };
        const QString smi = writeProgram("gpus/nvidia-smi", "echo '7.5, Tesla T4, GPU-aa11, 1590'\n"
                                                            "echo '9.0, NVIDIA H20, GPU-bb22, 1980'\n"
                                                            "echo '7.5, NVIDIA T400, GPU-cc33, 1400'");
        qputenv("PATH", QFileInfo(smi).path().toUtf8() + ':' + path);
        QCOMPARE(local("0"), "H20");
        QCOMPARE(local("1,0"), "T4");
        QCOMPARE(local("GPU-cc"), "NVIDIA T400, no model");
        QCOMPARE(local("3"), "");
        qputenv("CUDA_DEVICE_ORDER", "PCI_BUS_ID");
        QCOMPARE(local("0"), "T4");

        writeProgram("gpus/nvidia-smi", "exit 9");
        writeProgram(
            "gpus/rocminfo",
            "printf 'Agent 1\\n  Name:   AMD EPYC\\n  Uuid:   CPU-XX\\n  Marketing Name:   AMD EPYC\\n'\n"
            "printf 'Agent 2\\n  Name:   gfx942  \\n  Uuid:   GPU-1\\n  Marketing Name:   AMD Instinct MI300A \\n'");
        QCOMPARE(local("0"), "MI300A");
    }

    void theCodeListNamesTheHardware()
    {
        const Target target = parseTarget("{'kind': 'cuda', 'arch': 'sm_80', 'code': ['sm_86']}").target;
        QCOMPARE(target.model()->architecture->name, "sm_86");
        const QString path = sourcePath("examples/softmax.py");
        const SnapshotPtr snapshot = analyse(path, readFile(path), compiling(target.spelling()));
        QVERIFY(snapshot->selected()->current->listing("ptx")->text.contains("sm_80"));
        QVERIFY(snapshot->selected()->current->listing("sass")->text.contains("sm_86"));
        QVERIFY(!parseTarget("cuda -arch=sm_80 -code=sm_8").error.isEmpty());
    }

    void theLocalGpuComesBeforeTheDefault()
    {
        const QByteArray path = qgetenv("PATH");
        const auto restore = qScopeGuard([&] {
            qputenv("PATH", path);
            qputenv("CUDA_VISIBLE_DEVICES", "-1");
        });
        qputenv("PATH",
                QFileInfo(writeProgram("gpu/nvidia-smi", "echo '8.9, NVIDIA L4'")).path().toUtf8() + ':' + path);
        qunsetenv("CUDA_VISIBLE_DEVICES");
        QCOMPARE(choice(""), "sm_89 gpu");
        writeProgram("gpu/nvidia-smi", "echo 'NVIDIA-SMI has failed'; exit 9");
        QCOMPARE(choice(""), "sm_90a assumed");
    }

    void occupancyAgreesWithNvidiasCalculator()
    {
        QProcess locate;
        locate.start(python(), {"-c", "import sysconfig; print(sysconfig.get_path('purelib'), end='')"});
        QVERIFY(locate.waitForFinished());
        const QString oracle = writeFile("occupancy-oracle", {});
        const QString headers = QString::fromUtf8(locate.readAll()) + "/nvidia/cu13/include";
        QCOMPARE(QProcess::execute("c++", {"-x", "c++", "-I", headers,
                                           sourcePath("tests/data/programs/occupancy_oracle.txt"), "-o", oracle}),
                 0);

        QByteArray questions;
        QByteArrayList ours;
        for (const Architecture& gpu : architectures()) {
            for (const int threads : gpu.isNvidia() ? QList{32, 96, 128, 256, 384, 1024} : QList<int>()) {
                for (const int registers : {16, 33, 64, 168, 216, 255}) {
                    for (const int shared : {0, 3000, 32768, 49152, gpu.sharedPerBlock, gpu.sharedPerBlock + 1}) {
                        const int barriers = static_cast<int>(ours.size() % 17);
                        for (const int number :
                             {gpu.name.mid(3).toInt(), gpu.threadsPerSm, gpu.sharedPerSm, gpu.sharedPerBlock,
                              gpu.sharedReserved, threads, registers, shared, barriers})
                            questions += QByteArray::number(number) + ' ';
                        const Occupancy found = occupancy({threads, registers, shared, barriers}, gpu);
                        ours.append(QByteArray::number(found.blocksPerSm));
                        for (size_t limit = 0; found.blocksPerSm > 0 && limit < found.allowed.size(); ++limit)
                            ours.back() += found.allowed.at(limit) == found.blocksPerSm ? " limits" : " -";
                    }
                }
            }
        }
        QProcess calculator;
        calculator.start(oracle, {});
        calculator.write(questions);
        calculator.closeWriteChannel();
        QVERIFY(calculator.waitForFinished());
        QCOMPARE(ours, calculator.readAll().trimmed().split('\n'));
    }
};

TILESCOPE_TEST(TargetTest)

} // namespace tilescope::test

#include "analysis/runtime/hosts/local_gpu.h"
#include "target_test.moc"
