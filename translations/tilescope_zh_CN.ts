<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" language="zh_CN">
<context>
    <name>BoundsCheck</name>
    <message>
        <source>%1 reaches index %2</source>
        <translation>%1 会访问到下标 %2</translation>
    </message>
    <message>
        <source>%1 reaches index %2 at %3</source>
        <translation>%1 在 %3 时会访问到下标 %2</translation>
    </message>
    <message>
        <source>, but %1 has %2 elements (0..%3).</source>
        <translation>，但 %1 只有 %2 个元素（0..%3）。</translation>
    </message>
    <message>
        <source>, but axis %1 of %2 has %3 elements (0..%4).</source>
        <translation>，但 %2 的第 %1 轴只有 %3 个元素（0..%4）。</translation>
    </message>
    <message>
        <source>What falls outside is not written.</source>
        <translation>越界的部分不会写入。</translation>
    </message>
    <message>
        <source>What falls outside reads as 0.</source>
        <translation>越界的部分读作 0。</translation>
    </message>
    <message>
        <source>%1 is declared here</source>
        <translation>%1 在此声明</translation>
    </message>
</context>
<context>
    <name>Breakpoints</name>
    <message>
        <source>This line has no code in the kernel</source>
        <translation>这一行在内核中没有对应的代码</translation>
    </message>
    <message>
        <source>No kernel with this line has been compiled yet</source>
        <translation>包含这一行的内核尚未编译</translation>
    </message>
</context>
<context>
    <name>Budget</name>
    <message>
        <source>threads allow %1</source>
        <translation>线程数允许 %1</translation>
    </message>
    <message>
        <source>registers %1</source>
        <translation>寄存器允许 %1</translation>
    </message>
    <message>
        <source>shared memory %1</source>
        <translation>共享内存允许 %1</translation>
    </message>
    <message>
        <source>the SM at most %1</source>
        <translation>SM 最多容纳 %1</translation>
    </message>
    <message>
        <source>%1 stages x %2 bytes</source>
        <translation>%1 级 x %2 字节</translation>
    </message>
    <message>
        <source>%1 bytes</source>
        <translation>%1 字节</translation>
    </message>
    <message>
        <source>%1 at %2</source>
        <translation>%1，位于 %2</translation>
    </message>
    <message>
        <source>%1, static</source>
        <translation>%1，静态</translation>
    </message>
    <message>
        <source>shared memory</source>
        <translation>共享内存</translation>
    </message>
    <message>
        <source>%1 of %2 bytes (%3%)</source>
        <translation>%1 / %2 字节（%3%）</translation>
    </message>
    <message>
        <source>registers</source>
        <translation>寄存器</translation>
    </message>
    <message>
        <source>%1 of %2 a thread</source>
        <translation>每线程 %1 / %2</translation>
    </message>
    <message>
        <source>spills</source>
        <translation>寄存器溢出</translation>
    </message>
    <message>
        <source>none</source>
        <translation>无</translation>
    </message>
    <message>
        <source>%1 bytes stored, %2 loaded</source>
        <translation>写出 %1 字节，读回 %2 字节</translation>
    </message>
    <message>
        <source>blocks per SM</source>
        <translation>每 SM 线程块数</translation>
    </message>
    <message>
        <source>waves</source>
        <translation>波次</translation>
    </message>
    <message>
        <source>%1 on the %2 SMs of the %3; the last has %4 of %5 blocks</source>
        <translation>在 %3 的 %2 个 SM 上为 %1；最后一波有 %4 / %5 个线程块</translation>
    </message>
    <message>
        <source>barriers %1</source>
        <translation>屏障 %1</translation>
    </message>
    <message>
        <source>%1 bytes stored</source>
        <translation>写入 %1 字节</translation>
    </message>
</context>
<context>
    <name>BudgetCheck</name>
    <message>
        <source>Needs %1 bytes of shared memory</source>
        <translation>需要 %1 字节共享内存</translation>
    </message>
    <message>
        <source>Needs at least %1 bytes of shared memory</source>
        <translation>至少需要 %1 字节共享内存</translation>
    </message>
    <message>
        <source>, for </source>
        <translation>，用于 </translation>
    </message>
    <message>
        <source>; %1 allows %2</source>
        <translation>；%1 只允许 %2</translation>
    </message>
    <message>
        <source>, and %1 %2</source>
        <translation>，以及 %1 %2</translation>
    </message>
    <message>
        <source>%1 takes %2 bytes</source>
        <translation>%1 占用 %2 字节</translation>
    </message>
    <message>
        <source>%1 stages x (%2)</source>
        <translation>%1 级 x（%2）</translation>
    </message>
    <message>
        <source>would need %1</source>
        <translation>将需要 %1</translation>
    </message>
    <message>
        <source>would need %1 for it</source>
        <translation>将为它使用 %1</translation>
    </message>
</context>
<context>
    <name>Compare</name>
    <message>
        <source>%1 instructions</source>
        <translation>%1 条指令</translation>
    </message>
    <message>
        <source>kernel</source>
        <translation>内核</translation>
    </message>
    <message>
        <source>target</source>
        <translation>目标</translation>
    </message>
    <message>
        <source>the code</source>
        <translation>代码</translation>
    </message>
    <message>
        <source>%1 (launch %2)</source>
        <translation>%1（第 %2 次启动）</translation>
    </message>
    <message>
        <source>Registers</source>
        <translation>寄存器</translation>
    </message>
    <message>
        <source>Spilled bytes</source>
        <translation>溢出字节数</translation>
    </message>
    <message>
        <source>Shared bytes</source>
        <translation>共享内存字节数</translation>
    </message>
    <message>
        <source>Blocks per SM</source>
        <translation>每 SM 线程块数</translation>
    </message>
    <message>
        <source>(no line)</source>
        <translation>（无对应行）</translation>
    </message>
</context>
<context>
    <name>Completion</name>
    <message>
        <source>this machine&apos;s GPU</source>
        <translation>本机的 GPU</translation>
    </message>
    <message>
        <source>arguments and a target for the kernel below</source>
        <translation>下方内核的参数和目标</translation>
    </message>
    <message>
        <source>A tensor with no data.</source>
        <translation>不含数据的张量。</translation>
    </message>
    <message>
        <source>parameter of %1</source>
        <translation>%1 的参数</translation>
    </message>
    <message>
        <source>the GPU to compile for</source>
        <translation>编译所针对的 GPU</translation>
    </message>
    <message>
        <source>the kernel that this is for</source>
        <translation>所针对的内核</translation>
    </message>
</context>
<context>
    <name>Console</name>
    <message>
        <source>&apos;%1&apos; is not an element such as acc[3, 5]</source>
        <translation>“%1”不是 acc[3, 5] 这样的元素</translation>
    </message>
    <message>
        <source>%1 has %2 stages, and its first index chooses one</source>
        <translation>%1 有 %2 级，用第一个下标选择其中一级</translation>
    </message>
    <message>
        <source>There is no tile or tensor %1 here. There are: %2</source>
        <translation>这里没有分块或张量 %1。现有：%2</translation>
    </message>
    <message>
        <source>Name a block, a thread or both: block (1,2) thread 5</source>
        <translation>请指定线程块、线程或两者：block (1,2) thread 5</translation>
    </message>
    <message>
        <source>Write: compare TILE FILE.npy [at INDEX] [within TOLERANCE]</source>
        <translation>写法：compare 分块 文件.npy [at 下标] [within 容差]</translation>
    </message>
    <message>
        <source>block (1,2) thread 5    move the focus
writer acc[3, 5]        say which line, block and thread last wrote it
goto acc[3, 5]          go back to that write
watch acc[3, 5]         stop when it changes
watch nan acc[3, 5]     stop when it turns NaN
unwatch
compare acc FILE.npy [at 128, 0] [within 0.01]
Anything else is an expression.</source>
        <translation>block (1,2) thread 5    移动焦点
writer acc[3, 5]        最后写入它的行、线程块和线程
goto acc[3, 5]          回到那次写入
watch acc[3, 5]         在它变化时停止
watch nan acc[3, 5]     在它变为 NaN 时停止
unwatch
compare acc FILE.npy [at 128, 0] [within 0.01]
其他输入都是表达式。</translation>
    </message>
    <message>
        <source>%1 is %2, and has no element %3</source>
        <translation>%1 是 %2，没有元素 %3</translation>
    </message>
    <message>
        <source>That needs a stop on the simulator</source>
        <translation>这需要停在模拟器上</translation>
    </message>
    <message>
        <source>%1 was last written at %2</source>
        <translation>%1 最后一次写入于 %2</translation>
    </message>
    <message>
        <source>Nothing in this launch has written %1</source>
        <translation>本次启动尚未写入 %1</translation>
    </message>
    <message>
        <source>Nothing is watched</source>
        <translation>没有监视任何元素</translation>
    </message>
    <message>
        <source>This launch will stop when %1 turns NaN</source>
        <translation>本次启动将在 %1 变为 NaN 时停止</translation>
    </message>
    <message>
        <source>This launch will stop when %1 changes</source>
        <translation>本次启动将在 %1 变化时停止</translation>
    </message>
</context>
<context>
    <name>Costs</name>
    <message>
        <source>%1 GB/s of memory</source>
        <translation>%1 GB/s 显存带宽</translation>
    </message>
    <message>
        <source>%1 TFLOP/s of %2 on tensor cores</source>
        <translation>Tensor Core 上 %1 TFLOP/s 的 %2</translation>
    </message>
    <message>
        <source>%1 TFLOP/s of %2</source>
        <translation>%1 TFLOP/s 的 %2</translation>
    </message>
    <message>
        <source>Bound on %1, by the sample: at least %2, at its peak of %3.</source>
        <translation>据抽样，%1 上的下界：至少 %2（按其峰值 %3）。</translation>
    </message>
    <message>
        <source>Bound on %1: at least %2, at its peak of %3.</source>
        <translation>%1 上的下界：至少 %2（按其峰值 %3）。</translation>
    </message>
    <message>
        <source>parts of %1</source>
        <translation>%1 的若干部分</translation>
    </message>
    <message>
        <source>nothing</source>
        <translation>无</translation>
    </message>
    <message>
        <source>Instructions</source>
        <translation>指令</translation>
    </message>
    <message>
        <source>Divergent</source>
        <translation>分支发散</translation>
    </message>
    <message>
        <source>FLOPs</source>
        <translation>浮点运算</translation>
    </message>
    <message>
        <source>Global bytes</source>
        <translation>全局字节</translation>
    </message>
    <message>
        <source>Sectors</source>
        <translation>扇区</translation>
    </message>
    <message>
        <source>Excess sectors</source>
        <translation>多余扇区</translation>
    </message>
    <message>
        <source>Bank conflicts</source>
        <translation>bank 冲突</translation>
    </message>
    <message>
        <source>grid %1</source>
        <translation>网格 %1</translation>
    </message>
    <message>
        <source>scaled from a sample of %1 of its %2 blocks</source>
        <translation>由 %2 个线程块中抽样的 %1 个推算</translation>
    </message>
    <message>
        <source>after a sample, so on inputs that may be unfinished</source>
        <translation>在抽样之后，输入可能不完整</translation>
    </message>
    <message>
        <source>Total</source>
        <translation>合计</translation>
    </message>
    <message>
        <source>Arithmetic intensity: %1 FLOP/B, over %2 of distinct sectors.</source>
        <translation>算术强度：%1 FLOP/B，按 %2 不重复的扇区计。</translation>
    </message>
    <message>
        <source>Of the launch&apos;s tensors, block (%1, %2, %3) reads %4 and writes %5.</source>
        <translation>在本次启动的张量中，线程块 (%1, %2, %3) 读取：%4；写入：%5。</translation>
    </message>
    <message>
        <source>Time</source>
        <translation>时间</translation>
    </message>
    <message>
        <source>%1, most of all %2</source>
        <translation>%1，主要在%2</translation>
    </message>
    <message>
        <source>by Nsight Compute</source>
        <translation>来自 Nsight Compute</translation>
    </message>
    <message>
        <source>by clock stamps</source>
        <translation>来自时钟戳</translation>
    </message>
    <message>
        <source>The compiler names no line for %1 of the time, which is on the kernel&apos;s own.</source>
        <translation>有 %1 的时间编译器没有给出行号，已计入内核定义所在的行。</translation>
    </message>
</context>
<context>
    <name>CounterImport</name>
    <message>
        <source>ncu cannot read %1: %2</source>
        <translation>ncu 无法读取 %1：%2</translation>
    </message>
    <message>
        <source>%1 has no counts for instructions. Profile with ncu&apos;s --section SourceCounters or --set full, and give the .ncu-rep, or what it prints with %2</source>
        <translation>%1 没有逐指令的计数。请用 ncu 的 --section SourceCounters 或 --set full 进行分析，并提供 .ncu-rep，或它在 %2 下的输出</translation>
    </message>
    <message>
        <source>Cannot read the report %1</source>
        <translation>无法读取报告 %1</translation>
    </message>
    <message>
        <source>Reading %1 needs ncu, which was not found. Or import what this prints where there is one: ncu --import REPORT %2</source>
        <translation>读取 %1 需要 ncu，但没有找到。也可以在装有 ncu 的机器上运行此命令，再导入其输出：ncu --import REPORT %2</translation>
    </message>
    <message>
        <source>%1 for %2</source>
        <translation>%1（%2）</translation>
    </message>
    <message>
        <source>No kernel here is compiled to SASS, so there is nothing to join the report to</source>
        <translation>这里没有已编译到 SASS 的内核，因此报告无从对应</translation>
    </message>
    <message>
        <source>Left out, being of other code: %1.</source>
        <translation>因来自其他代码而略去：%1。</translation>
    </message>
    <message>
        <source>It matches %1 with %2.</source>
        <translation>它与 %1 在 %2 时相符。</translation>
    </message>
    <message>
        <source>The report is of other code: its %1 is not %2 as that is compiled here. The text, the arguments, the target and the compilers&apos; releases must be the same, and the report whole</source>
        <translation>报告来自其他代码：其中的 %1 不是这里编译出的 %2。文本、参数、目标和编译器版本都必须相同，且报告必须完整</translation>
    </message>
</context>
<context>
    <name>CuTe</name>
    <message>
        <source>No @cute.jit function in this file launches %1, and it is compiled through one</source>
        <translation>本文件中没有启动 %1 的 @cute.jit 函数，而编译它需要这样一个函数</translation>
    </message>
    <message>
        <source>MLIR</source>
        <translation>MLIR</translation>
    </message>
</context>
<context>
    <name>CuTile</name>
    <message>
        <source>and a padding_mode if what lies past %1 matters</source>
        <translation>如果 %1 之外的值有影响，还要指定 padding_mode</translation>
    </message>
    <message>
        <source>Tile IR</source>
        <translation>Tile IR</translation>
    </message>
</context>
<context>
    <name>Cuda</name>
    <message>
        <source>%1 is read for %2, but is not compiled for it</source>
        <translation>%1 按 %2 分析，但不会为它编译</translation>
    </message>
    <message>
        <source>Brackets are nested more than %1 deep, and what is inside them is not read</source>
        <translation>括号嵌套超过 %1 层，其中的内容不会被读取</translation>
    </message>
</context>
<context>
    <name>CudaOutline</name>
    <message>
        <source>dynamic</source>
        <translation>动态</translation>
    </message>
</context>
<context>
    <name>Diagnostics</name>
    <message>
        <source>Ignore %1 here</source>
        <translation>在此忽略 %1</translation>
    </message>
    <message>
        <source>Write target=%1</source>
        <translation>改写为 target=%1</translation>
    </message>
    <message>
        <source>Add %1 to a &lt;typecheck&gt; directive</source>
        <translation>把 %1 加入 &lt;typecheck&gt; 指示</translation>
    </message>
    <message>
        <source>No target is named and no GPU was found, so this is compiled for %1</source>
        <translation>未指定目标，也未找到 GPU，因此按 %1 编译</translation>
    </message>
    <message>
        <source>called from here</source>
        <translation>从这里调用</translation>
    </message>
    <message>
        <source>%1 is too long or too deeply nested to be followed to its end, so some of its hints and checks need a compile</source>
        <translation>%1 过长或嵌套过深，无法跟踪到结尾，部分提示和检查需要编译后才能给出</translation>
    </message>
    <message>
        <source>%1. Tilescope runs code with no network, and lets it write only to scratch space and to what the setting compile/writable names</source>
        <translation>%1。Tilescope 运行代码时不提供网络，只允许写入临时空间和设置 compile/writable 中列出的位置</translation>
    </message>
    <message>
        <source>The arguments of %1 come from a dry run that was made before its script changed. Make it again</source>
        <translation>%1 的参数来自脚本修改之前的一次试运行。请重新试运行</translation>
    </message>
    <message>
        <source>%1 is not checked, since a dry run of the script stopped before calling it: %2</source>
        <translation>%1 未检查：脚本的试运行在调用它之前就停止了：%2</translation>
    </message>
    <message>
        <source>The autotuner passes over this configuration, so choose another call to see the kernel: %1</source>
        <translation>自动调优器会跳过这个配置，请选择另一个调用来查看内核：%1</translation>
    </message>
    <message>
        <source>%1 rejects the target %2, so the script will stop here.</source>
        <translation>%1 不接受目标 %2，脚本会在这里停止。</translation>
    </message>
    <message>
        <source>which leads here</source>
        <translation>由此进入这里</translation>
    </message>
    <message>
        <source>so does this</source>
        <translation>这里也是如此</translation>
    </message>
    <message>
        <source>The project&apos;s settings have a mistake on line %1</source>
        <translation>项目设置的第 %1 行有错误</translation>
    </message>
    <message>
        <source>%1 has %2 = %3 on %4, and the project&apos;s limit is %5</source>
        <translation>%1 在 %4 上的 %2 = %3，而项目的上限是 %5</translation>
    </message>
    <message>
        <source>Before your last edits: %1</source>
        <translation>在最近的修改之前：%1</translation>
    </message>
</context>
<context>
    <name>Differences</name>
    <message>
        <source>%1 has the shape %2, and the reference %3.</source>
        <translation>%1 的形状是 %2，而参考数组是 %3。</translation>
    </message>
    <message>
        <source>Say at which of the reference&apos;s elements it begins.</source>
        <translation>请指明它从参考数组的哪个元素开始。</translation>
    </message>
    <message>
        <source>It does not fit at %1.</source>
        <translation>从 %1 开始放不下。</translation>
    </message>
    <message>
        <source>All %1 elements are within %2 of the reference.</source>
        <translation>全部 %1 个元素与参考值的差都在 %2 以内。</translation>
    </message>
    <message>
        <source>%1 of %2 elements differ by more than %3. The first, %4, is %5 and should be %6.</source>
        <translation>%2 个元素中有 %1 个相差超过 %3。第一个是 %4，值为 %5，应为 %6。</translation>
    </message>
    <message>
        <source>Another %1 could not be read.</source>
        <translation>另有 %1 个无法读取。</translation>
    </message>
    <message>
        <source>The largest finite difference is %1.</source>
        <translation>最大的有限差值为 %1。</translation>
    </message>
</context>
<context>
    <name>DirectiveReader</name>
    <message>
        <source>Expected NAME=VALUE, as in M=1024, but found &apos;%1&apos;</source>
        <translation>应为“名称=值”，如 M=1024，实际是“%1”</translation>
    </message>
    <message>
        <source>%1 has no value</source>
        <translation>%1 没有值</translation>
    </message>
    <message>
        <source>The value of %1 is not a Python expression: %2</source>
        <translation>%1 的值不是 Python 表达式：%2</translation>
    </message>
    <message>
        <source>Change to %1</source>
        <translation>改为 %1</translation>
    </message>
    <message>
        <source>No kernel is named %1; this file has %2</source>
        <translation>没有名为 %1 的内核；本文件有 %2</translation>
    </message>
    <message>
        <source>%1 is given twice</source>
        <translation>%1 重复给出</translation>
    </message>
    <message>
        <source>No parameter is named %1; the parameters are: %2</source>
        <translation>没有名为 %1 的参数；参数有：%2</translation>
    </message>
    <message>
        <source>Write a tensor as MockTensor((128, 64), dtype=&quot;float16&quot;)</source>
        <translation>张量请写成 MockTensor((128, 64), dtype=&quot;float16&quot;)</translation>
    </message>
    <message>
        <source>Unknown dtype &apos;%1&apos;; the nearest is %2</source>
        <translation>未知的数据类型“%1”；最接近的是 %2</translation>
    </message>
</context>
<context>
    <name>DryRun</name>
    <message>
        <source>The dry run saw no kernel called.</source>
        <translation>试运行中没有内核被调用。</translation>
    </message>
    <message>
        <source>Kernel calls recorded by the dry run: %1.</source>
        <translation>试运行记录的内核调用：%1 次。</translation>
    </message>
    <message>
        <source>It stopped early: %1.</source>
        <translation>它提前停止了：%1。</translation>
    </message>
    <message>
        <source>No kernel ran, so the script&apos;s checks of results were skipped.</source>
        <translation>没有内核真正运行，因此跳过了脚本对结果的检查。</translation>
    </message>
    <message>
        <source>Statements that failed on a stand-in and were passed over: %1, first %2.</source>
        <translation>因替身而失败并被跳过的语句：%1 条，第一条是 %2。</translation>
    </message>
</context>
<context>
    <name>Dtype</name>
    <message>
        <source>A dtype of %1 bits, shown in hints as %2.</source>
        <translation>%1 位的数据类型，在提示中显示为 %2。</translation>
    </message>
</context>
<context>
    <name>Explanations</name>
    <message>
        <source>What %1 passes cannot be written down.</source>
        <translation>%1 传入的值无法写成文本。</translation>
    </message>
    <message>
        <source>Nothing in this file calls it.</source>
        <translation>本文件中没有对它的调用。</translation>
    </message>
    <message>
        <source>The script does not reach a call of it.</source>
        <translation>脚本不会执行到对它的调用。</translation>
    </message>
    <message>
        <source>The text alone does not show what its callers pass.</source>
        <translation>仅凭文本看不出调用方传入了什么。</translation>
    </message>
    <message>
        <source>Write a &lt;typecheck&gt; directive, set them by hand, or make a dry run.</source>
        <translation>请写一条 &lt;typecheck&gt; 指示、手动设置参数，或进行一次试运行。</translation>
    </message>
    <message>
        <source>Nor did a dry run supply them. %1</source>
        <translation>试运行也没有提供这些值。%1</translation>
    </message>
    <message>
        <source>%1 needs a value for %2. %3 %4</source>
        <translation>%1 需要 %2 的值。%3%4</translation>
    </message>
    <message>
        <source>%1 is not compiled, since the script changes %2 before the call, and no dry run has seen to what. Make a dry run that reaches the call, or set an argument by hand to compile the file as it is imported.</source>
        <translation>%1 未编译：脚本在调用前修改了%2，而还没有试运行看到修改后的值。请做一次能到达该调用的试运行，或手动设置一个参数，按文件刚导入时的状态编译。</translation>
    </message>
    <message>
        <source>its modules</source>
        <translation>它的模块</translation>
    </message>
    <message>
        <source>The compiler crashed (%1). Undo the last change or try another target; the details have its last output</source>
        <translation>编译器崩溃（%1）。请撤销上一次修改或换一个目标；它最后的输出见详情</translation>
    </message>
    <message>
        <source>%1, so the compile was stopped. Look for an endless loop or a huge unroll, or raise the time limit</source>
        <translation>%1，编译已停止。请检查是否有死循环或过大的展开，或者调高时间上限</translation>
    </message>
    <message>
        <source>%1, so the compile stopped. The setting compile/writable can allow more places</source>
        <translation>%1，因此编译停止。设置 compile/writable 可以允许更多位置</translation>
    </message>
    <message>
        <source>%1 has no %2 listing; it has %3</source>
        <translation>%1 没有 %2 代码；它有 %3</translation>
    </message>
    <message>
        <source>Dry-running the script to see its call</source>
        <translation>正在试运行脚本以查看它的调用</translation>
    </message>
    <message>
        <source>Looking for its calls in %1</source>
        <translation>正在 %1 中查找对它的调用</translation>
    </message>
    <message>
        <source>Trying a remedy</source>
        <translation>正在尝试修复办法</translation>
    </message>
    <message>
        <source>Looking for the statement that fails</source>
        <translation>正在查找出错的语句</translation>
    </message>
    <message>
        <source>Tracing the kernel</source>
        <translation>正在追踪内核</translation>
    </message>
    <message>
        <source>Inferring layouts</source>
        <translation>正在推断布局</translation>
    </message>
    <message>
        <source>Generating source</source>
        <translation>正在生成源码</translation>
    </message>
    <message>
        <source>Running nvcc</source>
        <translation>正在运行 nvcc</translation>
    </message>
    <message>
        <source>Making PTX</source>
        <translation>正在生成 PTX</translation>
    </message>
    <message>
        <source>Running ptxas</source>
        <translation>正在运行 ptxas</translation>
    </message>
    <message>
        <source>Disassembling</source>
        <translation>正在反汇编</translation>
    </message>
    <message>
        <source>Reading %1...</source>
        <translation>正在读取 %1…</translation>
    </message>
    <message>
        <source>%1 has macros or helpers, which are compiled as part of a kernel. Open a kernel that uses them, and its code is shown here too</source>
        <translation>%1 中是宏或辅助函数，它们随内核一起编译。打开一个用到它们的内核，这里也会显示其代码</translation>
    </message>
    <message>
        <source>No kernel in %1. Tilescope looks for @tilelang.jit, @T.prim_func, @ct.kernel, @triton.jit, @cute.kernel and __global__</source>
        <translation>%1 中没有内核。Tilescope 会查找 @tilelang.jit、@T.prim_func、@ct.kernel、@triton.jit、@cute.kernel 和 __global__</translation>
    </message>
    <message>
        <source>Waiting for the dry run...</source>
        <translation>正在等待试运行…</translation>
    </message>
    <message>
        <source>%1 has a syntax error, so it is not compiled</source>
        <translation>%1 有语法错误，因此没有编译</translation>
    </message>
    <message>
        <source>Compiling runs the file&apos;s code, and that has not been allowed</source>
        <translation>编译会运行文件中的代码，而这尚未获得允许</translation>
    </message>
    <message>
        <source>The compile was cancelled</source>
        <translation>编译已取消</translation>
    </message>
    <message>
        <source>The compile was asked to stop before this stage</source>
        <translation>编译按要求在此阶段之前停止</translation>
    </message>
    <message>
        <source>No kernel is selected</source>
        <translation>未选择内核</translation>
    </message>
    <message>
        <source>The compile did not get this far</source>
        <translation>编译没有进行到这一步</translation>
    </message>
    <message>
        <source>The kernel is not compiled</source>
        <translation>内核未编译</translation>
    </message>
</context>
<context>
    <name>FileSaver</name>
    <message>
        <source>%1. The file is damaged, and its new text is in %2</source>
        <translation>%1。文件已损坏，它的新内容在 %2</translation>
    </message>
    <message>
        <source>Cannot write %1: %2</source>
        <translation>无法写入 %1：%2</translation>
    </message>
    <message>
        <source>%1 is source code, which this would overwrite</source>
        <translation>%1 是源代码，此操作会覆盖它</translation>
    </message>
</context>
<context>
    <name>Findings</name>
    <message>
        <source>With %1 it uses %2 registers and spills nothing.</source>
        <translation>采用 %1 后使用 %2 个寄存器，没有溢出。</translation>
    </message>
    <message>
        <source>With %1 it needs %2.</source>
        <translation>采用 %1 后需要 %2。</translation>
    </message>
    <message>
        <source>With %1 it compiles.</source>
        <translation>采用 %1 后可以编译。</translation>
    </message>
    <message>
        <source>Set %1</source>
        <translation>设置 %1</translation>
    </message>
    <message>
        <source>which leads here</source>
        <translation>由此进入这里</translation>
    </message>
    <message>
        <source>called from here</source>
        <translation>从这里调用</translation>
    </message>
</context>
<context>
    <name>Format</name>
    <message>
        <source>1 element</source>
        <translation>1 个元素</translation>
    </message>
    <message>
        <source>%1 elements</source>
        <translation>%1 个元素</translation>
    </message>
</context>
<context>
    <name>Formatter</name>
    <message>
        <source>Formatting needs ruff. Install it with: %1 -m pip install ruff</source>
        <translation>格式化需要 ruff。安装命令：%1 -m pip install ruff</translation>
    </message>
    <message>
        <source>The file was not formatted. %1</source>
        <translation>文件未被格式化。%1</translation>
    </message>
</context>
<context>
    <name>FragmentCheck</name>
    <message>
        <source>Each thread holds %1 of the %2 elements of %3</source>
        <translation>%3 共有 %2 个元素，每个线程持有 %1 个</translation>
    </message>
    <message>
        <source>, but this serial loop reads all %1 on every thread</source>
        <translation>，但这个串行循环在每个线程上都读取全部 %1 个</translation>
    </message>
    <message>
        <source>: thread %1 reads %2%3, which is on thread %4, and gets one of its own instead.</source>
        <translation>：线程 %1 读取位于线程 %4 上的 %2%3，得到的却是自己的某个元素。</translation>
    </message>
    <message>
        <source>Use T.Parallel(%1), or copy it to shared memory first.</source>
        <translation>请使用 T.Parallel(%1)，或先把它复制到共享内存。</translation>
    </message>
    <message>
        <source>Copy it to shared memory first.</source>
        <translation>请先把它复制到共享内存。</translation>
    </message>
    <message>
        <source>%1 is spread over %2 threads</source>
        <translation>%1 分布在 %2 个线程上</translation>
    </message>
    <message>
        <source>%1 and %2 are used in one T.Parallel body, which may index a fragment one way only. Copy %3 to shared memory first%4.</source>
        <translation>%1 和 %2 出现在同一个 T.Parallel 循环体中，而循环体对一个片段只能用一种方式索引。请先把 %3 复制到共享内存%4。</translation>
    </message>
    <message>
        <source> (%1 bytes)</source>
        <translation>（%1 字节）</translation>
    </message>
    <message>
        <source>%1 is a fragment</source>
        <translation>%1 是寄存器片段</translation>
    </message>
    <message>
        <source>it is first indexed here</source>
        <translation>它在这里首次被索引</translation>
    </message>
</context>
<context>
    <name>Framing</name>
    <message>
        <source>A message needs a Content-Length of at most %1</source>
        <translation>消息需要不超过 %1 的 Content-Length</translation>
    </message>
    <message>
        <source>A message is not a JSON object</source>
        <translation>消息不是 JSON 对象</translation>
    </message>
</context>
<context>
    <name>GdbInspector</name>
    <message>
        <source>Python&apos;s variables cannot be read while the program is stopped in C++</source>
        <translation>程序停在 C++ 中时，无法读取 Python 的变量</translation>
    </message>
    <message>
        <source>Between 1 and %1 bytes can be read at once</source>
        <translation>一次可以读取 1 至 %1 字节</translation>
    </message>
    <message>
        <source>The program is not stopped in Python</source>
        <translation>程序没有停在 Python 中</translation>
    </message>
    <message>
        <source>The program is not stopped</source>
        <translation>程序没有停下</translation>
    </message>
</context>
<context>
    <name>GemmCheck</name>
    <message>
        <source>%1 is %2</source>
        <translation>%1 是 %2</translation>
    </message>
    <message>
        <source>%1 is %2 in %3 but %4 in %5</source>
        <translation>%1 在 %3 中是 %2，在 %5 中却是 %4</translation>
    </message>
    <message>
        <source>The shapes do not make a product: %1.</source>
        <translation>这些形状无法相乘：%1。</translation>
    </message>
    <message>
        <source>would make them agree</source>
        <translation>可使它们一致</translation>
    </message>
    <message>
        <source>T.gemm needs operands of one dtype, but %1 is %2 (line %3) and %4 is %5 (line %6). Allocate %7 as %8, and T.copy will convert.</source>
        <translation>T.gemm 的操作数必须是同一数据类型，但 %1 是 %2（第 %3 行），%4 是 %5（第 %6 行）。把 %7 分配为 %8，T.copy 会自动转换。</translation>
    </message>
    <message>
        <source>This float32 T.gemm runs as TF32, keeping 10 of the 23 mantissa bits of its inputs. For full precision, multiply in a T.Parallel loop; if TF32 is meant, declare the operands T.tfloat32.</source>
        <translation>这个 float32 的 T.gemm 按 TF32 运行，输入的 23 位尾数只保留 10 位。需要完整精度时，请在 T.Parallel 循环中相乘；若本意就是 TF32，请把操作数声明为 T.tfloat32。</translation>
    </message>
    <message>
        <source>T.gemm accumulates in registers, but %1 is in %2 memory. Make it with T.alloc_fragment, and copy it out afterwards.</source>
        <translation>T.gemm 在寄存器中累加，但 %1 位于 %2 内存。请用 T.alloc_fragment 分配它，算完再复制出去。</translation>
    </message>
    <message>
        <source>Tensor cores accumulate %1 products in %2, but %3 is %4 (line %5).</source>
        <translation>张量核心用 %2 累加 %1 的乘积，但 %3 是 %4（第 %5 行）。</translation>
    </message>
    <message>
        <source> or </source>
        <translation> 或 </translation>
    </message>
    <message>
        <source>would fit</source>
        <translation>即可满足</translation>
    </message>
    <message>
        <source>T.gemm needs a multiple of %1 rows, but %2 has %3.</source>
        <translation>T.gemm 要求行数是 %1 的倍数，但 %2 有 %3 行。</translation>
    </message>
    <message>
        <source>T.gemm needs a multiple of %1 columns, but %2 has %3.</source>
        <translation>T.gemm 要求列数是 %1 的倍数，但 %2 有 %3 列。</translation>
    </message>
    <message>
        <source>T.gemm steps through K by %1 for %2, but %3 has K=%4.</source>
        <translation>对于 %2，T.gemm 沿 K 的步长是 %1，但 %3 的 K=%4。</translation>
    </message>
    <message>
        <source>The %1x%2 tile %3 cannot be divided among %4 warps: each needs a multiple of %5 rows and of %6 columns.</source>
        <translation>%1x%2 的分块 %3 无法分给 %4 个线程束：每个线程束分到的行数须是 %5 的倍数，列数须是 %6 的倍数。</translation>
    </message>
    <message>
        <source>%1 threads</source>
        <translation>%1 线程</translation>
    </message>
</context>
<context>
    <name>GpuFindings</name>
    <message>
        <source>The GPU&apos;s counters cannot be read, so clock stamps were taken: %1.</source>
        <translation>无法读取 GPU 的计数器，因此改用了时钟戳：%1。</translation>
    </message>
    <message>
        <source>Tilescope could not follow %1: %2</source>
        <translation>Tilescope 无法跟踪 %1：%2</translation>
    </message>
    <message>
        <source>The script launched no kernel of your own, outside of CUDA graphs and autotuners</source>
        <translation>在 CUDA 图和自动调优器之外，脚本没有启动你自己的内核</translation>
    </message>
    <message>
        <source>There is no launch %1 of %2. The script&apos;s launches are: %3</source>
        <translation>%2 没有第 %1 次启动。脚本的启动有：%3</translation>
    </message>
    <message>
        <source>any kernel</source>
        <translation>任何内核</translation>
    </message>
    <message>
        <source>ncu has counted nothing</source>
        <translation>ncu 没有统计到任何内容</translation>
    </message>
    <message>
        <source>ncu has counted other code than Tilescope has the lines of. Try --stamps</source>
        <translation>ncu 统计的代码与 Tilescope 有行号的代码不同。请尝试 --stamps</translation>
    </message>
    <message>
        <source>launched here</source>
        <translation>在这里启动</translation>
    </message>
    <message>
        <source>The GPU has faulted in this launch or before it: %1. To find the line, run with --sanitize memcheck, or on the simulator</source>
        <translation>GPU 在这次启动或之前出错：%1。要找到出错的行，请加 --sanitize memcheck 运行，或在模拟器上运行</translation>
    </message>
</context>
<context>
    <name>Heat</name>
    <message>
        <source>Before your last changes, in a launch of %1 on %3 (%2)</source>
        <translation>在最近的更改之前，%1 在 %3 上的一次启动中（%2）</translation>
    </message>
    <message>
        <source>In a launch of %1 on %3 (%2)</source>
        <translation>%1 在 %3 上的一次启动中（%2）</translation>
    </message>
</context>
<context>
    <name>Hints</name>
    <message>
        <source>, %1 dynamic shared</source>
        <translation>，动态共享内存 %1</translation>
    </message>
    <message>
        <source>1 iteration</source>
        <translation>1 次迭代</translation>
    </message>
    <message>
        <source>%1 iterations</source>
        <translation>%1 次迭代</translation>
    </message>
    <message>
        <source>%1 in parallel</source>
        <translation>%1 并行</translation>
    </message>
    <message>
        <source>%1 tiles</source>
        <translation>%1 个分块</translation>
    </message>
    <message>
        <source>, not pipelined</source>
        <translation>，未流水化</translation>
    </message>
    <message>
        <source>, 1 stage</source>
        <translation>，1 级</translation>
    </message>
    <message>
        <source>, %1 stages</source>
        <translation>，%1 级</translation>
    </message>
    <message>
        <source>, %1/thread</source>
        <translation>，%1/线程</translation>
    </message>
    <message>
        <source>as run: %1</source>
        <translation>运行时：%1</translation>
    </message>
    <message>
        <source>1 tile</source>
        <translation>1 个分块</translation>
    </message>
</context>
<context>
    <name>Host</name>
    <message>
        <source>&apos;%1&apos; is not ssh://[USER@]NAME[:PORT]. USER and NAME begin with a letter or a digit, and have no spaces</source>
        <translation>“%1”不是 ssh://[USER@]NAME[:PORT] 的形式。USER 和 NAME 须以字母或数字开头，且不含空格</translation>
    </message>
    <message>
        <source>No host is named &apos;%1&apos;. Use simulator, gpu or ssh://[USER@]NAME, or define [hosts.NAME] in %2 or in the settings of a trusted project</source>
        <translation>没有名为“%1”的主机。请使用 simulator、gpu 或 ssh://[USER@]NAME，或在 %2 或受信任项目的设置中定义 [hosts.NAME]</translation>
    </message>
    <message>
        <source>The hosts are: %1</source>
        <translation>现有主机：%1</translation>
    </message>
    <message>
        <source>Neither a host&apos;s name nor its Python may begin with -</source>
        <translation>主机的名称及其 Python 都不能以 - 开头</translation>
    </message>
</context>
<context>
    <name>Hover</name>
    <message>
        <source>Target: %1</source>
        <translation>目标：%1</translation>
    </message>
    <message>
        <source>SASS of this line: %1</source>
        <translation>本行的 SASS：%1</translation>
    </message>
    <message>
        <source>%1 of %2, %3 bytes</source>
        <translation>%1（%2），%3 字节</translation>
    </message>
</context>
<context>
    <name>Instructions</name>
    <message>
        <source>cp.async %1</source>
        <translation>cp.async %1</translation>
    </message>
    <message>
        <source>global store %1</source>
        <translation>全局写 %1</translation>
    </message>
    <message>
        <source>global load %1</source>
        <translation>全局读 %1</translation>
    </message>
    <message>
        <source>shared store %1</source>
        <translation>共享写 %1</translation>
    </message>
    <message>
        <source>shared load %1</source>
        <translation>共享读 %1</translation>
    </message>
    <message>
        <source>%1 B</source>
        <translation>%1 B</translation>
    </message>
    <message>
        <source>%1 bits</source>
        <translation>%1 位</translation>
    </message>
</context>
<context>
    <name>KernelSummary</name>
    <message>
        <source>%1-way bank conflict</source>
        <translation>%1 路 bank 冲突</translation>
    </message>
    <message>
        <source>no bank conflict</source>
        <translation>无 bank 冲突</translation>
    </message>
    <message>
        <source>not coalesced (%1 sectors for %2)</source>
        <translation>未合并（%1 个扇区，本可只用 %2 个）</translation>
    </message>
    <message>
        <source>coalesced</source>
        <translation>已合并</translation>
    </message>
    <message>
        <source> x %1 stages</source>
        <translation> x %1 级</translation>
    </message>
    <message>
        <source>, %1/thread</source>
        <translation>，%1/线程</translation>
    </message>
    <message>
        <source>, replicated x%1</source>
        <translation>，复制 %1 份</translation>
    </message>
    <message>
        <source>, swizzled</source>
        <translation>，已 swizzle</translation>
    </message>
    <message>
        <source>grid %1</source>
        <translation>网格 %1</translation>
    </message>
    <message>
        <source>grid not known</source>
        <translation>网格未知</translation>
    </message>
    <message>
        <source>%1 threads</source>
        <translation>%1 线程</translation>
    </message>
    <message>
        <source> (%1 producers, %2 consumers)</source>
        <translation>（生产者 %1，消费者 %2）</translation>
    </message>
    <message>
        <source>%1 registers</source>
        <translation>%1 个寄存器</translation>
    </message>
    <message>
        <source>%1 bytes spilled</source>
        <translation>溢出 %1 字节</translation>
    </message>
    <message>
        <source>no spills</source>
        <translation>无溢出</translation>
    </message>
    <message>
        <source>%1 shared</source>
        <translation>共享内存 %1</translation>
    </message>
    <message>
        <source>1 block/SM</source>
        <translation>1 块/SM</translation>
    </message>
    <message>
        <source>%1 blocks/SM</source>
        <translation>%1 块/SM</translation>
    </message>
    <message>
        <source>stores %1 B a thread to %2: %3</source>
        <translation>每线程向 %2 写入 %1 B：%3</translation>
    </message>
    <message>
        <source>loads %1 B a thread from %2: %3</source>
        <translation>每线程从 %2 读取 %1 B：%3</translation>
    </message>
    <message>
        <source>limited by threads</source>
        <translation>受线程数限制</translation>
    </message>
    <message>
        <source>limited by registers</source>
        <translation>受寄存器限制</translation>
    </message>
    <message>
        <source>limited by shared memory</source>
        <translation>受共享内存限制</translation>
    </message>
    <message>
        <source>the most that an SM holds</source>
        <translation>已达 SM 的上限</translation>
    </message>
    <message>
        <source>limited by barriers</source>
        <translation>受屏障限制</translation>
    </message>
    <message>
        <source>%1=%2 (dynamic; as in the launch that was seen)</source>
        <translation>%1=%2（动态尺寸；取自观察到的那次启动）</translation>
    </message>
    <message>
        <source>block size %1</source>
        <translation>线程块大小 %1</translation>
    </message>
    <message>
        <source>grid %1, %2</source>
        <translation>网格 %1，%2</translation>
    </message>
    <message>
        <source>1 thread</source>
        <translation>1 线程</translation>
    </message>
</context>
<context>
    <name>Launcher</name>
    <message>
        <source>It comes with the CUDA toolkit, and is on conda-forge as cuda-gdb.</source>
        <translation>它随 CUDA 工具包提供，conda-forge 上的包名是 cuda-gdb。</translation>
    </message>
    <message>
        <source>There is no debugger at %1.</source>
        <translation>%1 处没有调试器。</translation>
    </message>
    <message>
        <source>cuda-gdb was not found. %1</source>
        <translation>未找到 cuda-gdb。%1</translation>
    </message>
    <message>
        <source>This is plain gdb, which runs the script but cannot stop in a kernel; that needs cuda-gdb. %1</source>
        <translation>当前使用普通 gdb，可以运行脚本，但不能停在内核中；那需要 cuda-gdb。%1</translation>
    </message>
    <message>
        <source>No NVIDIA GPU was found, so the script gets no further than its first use of one.</source>
        <translation>未找到 NVIDIA GPU，脚本只能运行到第一次使用 GPU 的地方。</translation>
    </message>
    <message>
        <source>There is no process %1.</source>
        <translation>进程 %1 不存在。</translation>
    </message>
    <message>
        <source>There is no script %1.</source>
        <translation>脚本 %1 不存在。</translation>
    </message>
    <message>
        <source>%1 is not executable.</source>
        <translation>%1 不可执行。</translation>
    </message>
    <message>
        <source>There is no Python interpreter at %1.</source>
        <translation>%1 处没有 Python 解释器。</translation>
    </message>
    <message>
        <source>There is no working folder %1.</source>
        <translation>工作文件夹 %1 不存在。</translation>
    </message>
    <message>
        <source>Cannot write into the debug folder %1.</source>
        <translation>无法写入调试文件夹 %1。</translation>
    </message>
    <message>
        <source>The simulator runs Python scripts and .cu files.</source>
        <translation>模拟器只能运行 Python 脚本和 .cu 文件。</translation>
    </message>
    <message>
        <source>The simulator runs the code of NVIDIA&apos;s GPUs, and the target is %1. Choose one such as sm_90a.</source>
        <translation>模拟器运行的是 NVIDIA GPU 的代码，而当前目标是 %1。请选择 sm_90a 之类的目标。</translation>
    </message>
</context>
<context>
    <name>LayoutFailure</name>
    <message>
        <source>the %1 T.gemm on line %2</source>
        <translation>第 %2 行的 %1 T.gemm</translation>
    </message>
    <message>
        <source>line %1</source>
        <translation>第 %1 行</translation>
    </message>
    <message>
        <source>%1%2 is on thread %3 (from %4), but %5 needs it on thread %6</source>
        <translation>%1%2 位于线程 %3（由%4 决定），但%5 需要它位于线程 %6</translation>
    </message>
    <message>
        <source>%1 has its elements on the same threads for %2 as for %3, but in other registers or with other replicas.</source>
        <translation>%1 的元素对%2 和%3 而言位于相同的线程上，但寄存器或副本不同。</translation>
    </message>
    <message>
        <source>%1 of %2 elements are in the wrong warp</source>
        <translation>%2 个元素中有 %1 个所在的线程束不对</translation>
    </message>
    <message>
        <source>%1 of %2 elements are on the wrong thread</source>
        <translation>%2 个元素中有 %1 个所在的线程不对</translation>
    </message>
    <message>
        <source>this decides where %1 is</source>
        <translation>这里决定了 %1 的位置</translation>
    </message>
    <message>
        <source>this needs it elsewhere</source>
        <translation>这里需要它在别处</translation>
    </message>
    <message>
        <source>%1 as it is held</source>
        <translation>%1 现有的布局</translation>
    </message>
    <message>
        <source>as it is needed</source>
        <translation>需要的布局</translation>
    </message>
    <message>
        <source>as %1 needs it</source>
        <translation>%1 需要的布局</translation>
    </message>
    <message>
        <source>%1 gets one layout from %2, and %3 needs another.</source>
        <translation>%1 从%2 得到一种布局，而%3 需要另一种。</translation>
    </message>
    <message>
        <source>Threads cannot exchange registers: make the layouts agree, or go through shared memory.</source>
        <translation>线程之间不能交换寄存器：请让布局一致，或经由共享内存中转。</translation>
    </message>
    <message>
        <source>%1 spans %2 threads along the reduced axis, but %3 is replicated on %4. The kernel is valid, but TileLang cannot lay this reduction out.</source>
        <translation>%1 沿归约轴跨 %2 个线程，但 %3 复制在 %4 个线程上。内核本身没有错，只是 TileLang 无法为这个归约安排布局。</translation>
    </message>
    <message>
        <source>%1 is %2</source>
        <translation>%1 是 %2</translation>
    </message>
    <message>
        <source>the compile fails once this is added</source>
        <translation>加入这条语句后编译失败</translation>
    </message>
    <message>
        <source>Pad %1 to %2 columns.</source>
        <translation>把 %1 补齐到 %2 列。</translation>
    </message>
    <message>
        <source>Pad %1 to %2 along that axis.</source>
        <translation>沿该轴把 %1 补齐到 %2。</translation>
    </message>
    <message>
        <source>Copy the result through shared memory.</source>
        <translation>经由共享内存复制结果。</translation>
    </message>
    <message>
        <source>TileLang finds no layout that spreads the %1 elements of %2 (%3) over %4 threads, though the kernel is valid. Change the shape or the number of threads, or keep %2 in shared memory.</source>
        <translation>内核本身没有错，但 TileLang 找不到把 %2（%3）的 %1 个元素分到 %4 个线程上的布局。请修改形状或线程数，或把 %2 放在共享内存中。</translation>
    </message>
    <message>
        <source>%1 threads</source>
        <translation>%1 线程</translation>
    </message>
    <message>
        <source>%1 is also used here</source>
        <translation>这里也用到了 %1</translation>
    </message>
    <message>
        <source>No layout of %1 over %2 threads gives every statement up to this one the elements that it needs on its own thread. Go through shared memory here.</source>
        <translation>%1 在 %2 个线程上的任何布局，都无法让到此为止的每条语句在本线程上取得所需的元素。请在这里经由共享内存中转。</translation>
    </message>
    <message>
        <source>Several iterations of this parallel loop update one element, and the layouts of %1 put them on different threads. To sum across threads, use T.reduce_sum or T.alloc_reducer.</source>
        <translation>这个并行循环的多次迭代更新同一个元素，而 %1 的布局把它们放在不同的线程上。跨线程求和请使用 T.reduce_sum 或 T.alloc_reducer。</translation>
    </message>
</context>
<context>
    <name>Layouts</name>
    <message>
        <source> etc</source>
        <translation> 等</translation>
    </message>
    <message>
        <source>rows %1 and columns %2</source>
        <translation>行 %1，列 %2</translation>
    </message>
    <message>
        <source>indices %1</source>
        <translation>下标 %1</translation>
    </message>
    <message>
        <source> by </source>
        <translation> × </translation>
    </message>
    <message>
        <source>%1: two layouts conflict</source>
        <translation>%1：两种布局冲突</translation>
    </message>
    <message>
        <source>Loop on line %1: %2 in parallel</source>
        <translation>第 %1 行的循环：%2 并行</translation>
    </message>
    <message>
        <source>Element [%1] is stored at [%2] of a %3 array</source>
        <translation>元素 [%1] 存放在 %3 数组的 [%2] 处</translation>
    </message>
    <message>
        <source>On threads %1 to %2. Element [%3] is in
thread %4
slot %5</source>
        <translation>位于线程 %1 至 %2。元素 [%3] 在
线程 %4
槽位 %5</translation>
    </message>
    <message>
        <source>Thread %1 has none of its elements.</source>
        <translation>线程 %1 不持有它的任何元素。</translation>
    </message>
    <message>
        <source>Thread %1 has %2.
Warp %3 has %4.</source>
        <translation>线程 %1 持有 %2。
线程束 %3 持有 %4。</translation>
    </message>
    <message>
        <source>Each element is on %1 threads.</source>
        <translation>每个元素位于 %1 个线程上。</translation>
    </message>
    <message>
        <source>%1 coordinates lead to %2 different indices, the highest %3.</source>
        <translation>%1 个坐标对应 %2 个不同的下标，最大为 %3。</translation>
    </message>
    <message>
        <source>Element 0 is in bank 0, and each 4 bytes on are in the next.</source>
        <translation>元素 0 位于 bank 0，此后每 4 字节进入下一个 bank。</translation>
    </message>
    <message>
        <source>The first %1 rows start in banks %2.</source>
        <translation>前 %1 行的起始 bank 为 %2。</translation>
    </message>
    <message>
        <source>%1: index %2</source>
        <translation>%1：下标 %2</translation>
    </message>
    <message>
        <source>%1: byte offset %2, bank %3</source>
        <translation>%1：字节偏移 %2，bank %3</translation>
    </message>
    <message>
        <source>%1: on no thread</source>
        <translation>%1：不在任何线程上</translation>
    </message>
    <message>
        <source>%1: threads %2 (%3 replicas), slot %4</source>
        <translation>%1：线程 %2（%3 个副本），槽位 %4</translation>
    </message>
    <message>
        <source>%1: thread %2 (warp %3, lane %4), slot %5</source>
        <translation>%1：线程 %2（线程束 %3，通道 %4），槽位 %5</translation>
    </message>
</context>
<context>
    <name>Lenses</name>
    <message>
        <source>not compiled: the folder is not trusted</source>
        <translation>未编译：文件夹未受信任</translation>
    </message>
    <message>
        <source>compiling...</source>
        <translation>正在编译…</translation>
    </message>
    <message>
        <source>cancelled: compile again</source>
        <translation>已取消：重新编译</translation>
    </message>
    <message>
        <source>failed: compile again</source>
        <translation>失败：重新编译</translation>
    </message>
    <message>
        <source>needs %1</source>
        <translation>需要 %1</translation>
    </message>
    <message>
        <source>compiled</source>
        <translation>已编译</translation>
    </message>
    <message>
        <source>not compiled</source>
        <translation>未编译</translation>
    </message>
    <message>
        <source>Dry run</source>
        <translation>试运行</translation>
    </message>
    <message>
        <source>Debug</source>
        <translation>调试</translation>
    </message>
    <message>
        <source>Open in Tilescope</source>
        <translation>在 Tilescope 中打开</translation>
    </message>
    <message>
        <source>%1 for %2</source>
        <translation>%1（%2）</translation>
    </message>
    <message>
        <source>Launch: %1</source>
        <translation>启动：%1</translation>
    </message>
    <message>
        <source>Run its tests</source>
        <translation>运行它的测试</translation>
    </message>
    <message>
        <source>Run</source>
        <translation>运行</translation>
    </message>
    <message>
        <source>Debug this test</source>
        <translation>调试此测试</translation>
    </message>
</context>
<context>
    <name>LineTableDialect</name>
    <message>
        <source>AMDGCN</source>
        <translation>AMDGCN</translation>
    </message>
    <message>
        <source>PTX</source>
        <translation>PTX</translation>
    </message>
    <message>
        <source>SASS</source>
        <translation>SASS</translation>
    </message>
</context>
<context>
    <name>LiveTile</name>
    <message>
        <source>The warps stand at different lines (%1), so the tile may be partly updated.</source>
        <translation>各线程束停在不同的行（%1），分块可能只更新了一部分。</translation>
    </message>
    <message>
        <source>min %1, max %2, mean %3</source>
        <translation>最小 %1，最大 %2，平均 %3</translation>
    </message>
    <message>
        <source>, %1 NaN</source>
        <translation>，%1 个 NaN</translation>
    </message>
    <message>
        <source>, %1 Inf</source>
        <translation>，%1 个 Inf</translation>
    </message>
    <message>
        <source>The program is not stopped in the kernel of %1</source>
        <translation>程序没有停在 %1 所属的内核中</translation>
    </message>
    <message>
        <source>Tiles can be read only in full mode: with line information alone, the kernel has no variables</source>
        <translation>只有完整模式才能读取分块：仅有行号信息时，内核没有变量</translation>
    </message>
    <message>
        <source>The size of %1 is not fixed</source>
        <translation>%1 的大小不固定</translation>
    </message>
    <message>
        <source>These pointers are shown as elements from the lowest, 0x%1.</source>
        <translation>这些指针显示为相对最低地址 0x%1 的元素数。</translation>
    </message>
    <message>
        <source>No thread holds %1 now</source>
        <translation>目前没有线程持有 %1</translation>
    </message>
    <message>
        <source>This is the part from %1 to %2.</source>
        <translation>这是从 %1 到 %2 的部分。</translation>
    </message>
    <message>
        <source>%1 has the dtype %2, which cannot be read</source>
        <translation>%1 的数据类型是 %2，无法读取</translation>
    </message>
    <message>
        <source>now</source>
        <translation>当前</translation>
    </message>
    <message>
        <source>%1 differ from the reference</source>
        <translation>%1 个与参考值不同</translation>
    </message>
    <message>
        <source>%1 changed since the last stop</source>
        <translation>自上次停止以来有 %1 个变化</translation>
    </message>
    <message>
        <source>%1 could not be read: their threads have exited, or have not set them.</source>
        <translation>有 %1无法读取：它们的线程已退出，或尚未赋值。</translation>
    </message>
</context>
<context>
    <name>Main</name>
    <message>
        <source>There is no display for the window. Use: tilescope inspect FILE, or --screenshot PNG</source>
        <translation>没有可用于窗口的显示器。请使用 tilescope inspect FILE 或 --screenshot PNG</translation>
    </message>
</context>
<context>
    <name>Measurements</name>
    <message>
        <source>%1, %2 of the peak of %3.</source>
        <translation>%1，为峰值 %3 的 %2。</translation>
    </message>
    <message>
        <source>Arithmetic: %1 TFLOP/s</source>
        <translation>运算：%1 TFLOP/s</translation>
    </message>
    <message>
        <source>Memory: %1 GB/s</source>
        <translation>内存：%1 GB/s</translation>
    </message>
    <message>
        <source>That takes TMA to move all of %1.</source>
        <translation>这里假定 TMA 搬运了 %1 的全部内容。</translation>
    </message>
    <message>
        <source>The outputs are not compared: they are not the same, and differ in name or form, or have no known type (%1).</source>
        <translation>未比较输出：它们并不相同，且名称或形式不同，或类型未知（%1）。</translation>
    </message>
    <message>
        <source>The outputs are not compared: the two runs gave the launch other values of %1. Seed whatever draws those.</source>
        <translation>未比较输出：两次运行传入的 %1 的值不同。请为生成它们的随机源设定种子。</translation>
    </message>
    <message>
        <source>The outputs are the same.</source>
        <translation>输出完全相同。</translation>
    </message>
    <message>
        <source>The outputs agree. Their largest difference is %1.</source>
        <translation>输出一致。最大差值为 %1。</translation>
    </message>
    <message>
        <source>no difference</source>
        <translation>没有差别</translation>
    </message>
    <message>
        <source>%1 times as fast</source>
        <translation>速度为其 %1 倍</translation>
    </message>
    <message>
        <source>takes %1 times as long</source>
        <translation>耗时为其 %1 倍</translation>
    </message>
    <message>
        <source>Against the baseline&apos;s %1: %2. The noise is %3.</source>
        <translation>与基线的 %1 相比：%2。噪声为 %3。</translation>
    </message>
    <message>
        <source>The outputs differ from the baseline&apos;s: %1</source>
        <translation>输出与基线不同：%1</translation>
    </message>
    <message>
        <source>Time: %1, the median of %2 runs. Eight in ten took from %3 to %4.</source>
        <translation>时间：%1，为 %2 次运行的中位数。其中八成在 %3 到 %4 之间。</translation>
    </message>
    <message>
        <source>It could not be timed: %1.</source>
        <translation>无法计时：%1。</translation>
    </message>
    <message>
        <source>Its FLOPs and bytes could not be counted: %1.</source>
        <translation>无法统计其 FLOP 和字节数：%1。</translation>
    </message>
    <message>
        <source>It could not be compared: %1.</source>
        <translation>无法比较：%1。</translation>
    </message>
    <message>
        <source>It could not be profiled: %1.</source>
        <translation>无法进行性能分析：%1。</translation>
    </message>
    <message>
        <source>It was checked only in part: %1.</source>
        <translation>只检查了一部分：%1。</translation>
    </message>
    <message>
        <source>%1 in %2</source>
        <translation>%1 的 %2</translation>
    </message>
</context>
<context>
    <name>Mender</name>
    <message>
        <source>Invalid syntax</source>
        <translation>语法无效</translation>
    </message>
    <message>
        <source>&apos;%1&apos; is never closed</source>
        <translation>“%1”没有闭合</translation>
    </message>
    <message>
        <source>Expected &apos;:&apos;</source>
        <translation>缺少“:”</translation>
    </message>
    <message>
        <source>&apos;%1&apos; matches no open bracket</source>
        <translation>“%1”没有对应的左括号</translation>
    </message>
    <message>
        <source>The string is never closed</source>
        <translation>字符串没有闭合</translation>
    </message>
    <message>
        <source>Expected an indented block after this line</source>
        <translation>这一行之后应有缩进的代码块</translation>
    </message>
    <message>
        <source>The statement is unfinished</source>
        <translation>语句不完整</translation>
    </message>
    <message>
        <source>The indentation matches no enclosing block</source>
        <translation>缩进与任何外层代码块都不匹配</translation>
    </message>
    <message>
        <source>Brackets are nested more than %1 deep, which Python refuses</source>
        <translation>括号嵌套超过 %1 层，Python 不接受</translation>
    </message>
    <message>
        <source>Blocks are nested more than %1 deep, which Python refuses</source>
        <translation>代码块嵌套超过 %1 层，Python 不接受</translation>
    </message>
</context>
<context>
    <name>Mismatch</name>
    <message>
        <source>Each mark is %1 x %2 elements: # all are wrong, + some, . none</source>
        <translation>每个符号代表 %1 x %2 个元素：# 全错，+ 部分错，. 无错</translation>
    </message>
    <message>
        <source>The writers are those of a sample of %1.</source>
        <translation>写入者来自 %1 个元素的抽样。</translation>
    </message>
    <message>
        <source>Written by no recent launch: %1.</source>
        <translation>不是由最近的启动写入的：%1 个。</translation>
    </message>
    <message>
        <source>written here by these blocks of %1: %2</source>
        <translation>由 %1 的这些线程块在此写入：%2</translation>
    </message>
    <message>
        <source>Wrong elements in %1: %2 of %3. The first, at %4, is %5 and should be %6.</source>
        <translation>%1 的 %3 个元素中有 %2 个错误。第一个位于 %4，值为 %5，应为 %6。</translation>
    </message>
    <message>
        <source>a view of %1</source>
        <translation>%1 的一个视图</translation>
    </message>
    <message>
        <source>The script changed the tensor after the launch, so the writer of %1 is not known.</source>
        <translation>脚本在启动之后修改了该张量，所以有 %1 个元素的写入者未知。</translation>
    </message>
</context>
<context>
    <name>NpyFile</name>
    <message>
        <source>Cannot read the file %1</source>
        <translation>无法读取文件 %1</translation>
    </message>
    <message>
        <source>%1 is not an array that numpy.save wrote</source>
        <translation>%1 不是 numpy.save 写出的数组</translation>
    </message>
    <message>
        <source>%1 does not hold plain numbers. Save it as float32</source>
        <translation>%1 中不是普通数值。请以 float32 保存</translation>
    </message>
    <message>
        <source>%1 is empty, or has been cut short</source>
        <translation>%1 为空或不完整</translation>
    </message>
</context>
<context>
    <name>Obstacles</name>
    <message>
        <source>It allocates %1 columns of tensor memory, but %2 has %3. Use a smaller accumulator.</source>
        <translation>它分配了 %1 列张量内存，但 %2 只有 %3 列。请使用更小的累加器。</translation>
    </message>
    <message>
        <source>A block has %1 threads, but %2 allows %3.</source>
        <translation>一个线程块有 %1 个线程，但 %2 最多允许 %3 个。</translation>
    </message>
    <message>
        <source>The compiler adds %1 producer threads to the %2 asked for.</source>
        <translation>编译器在要求的 %2 个线程之外又加了 %1 个生产者线程。</translation>
    </message>
    <message>
        <source>A block has %1 threads, but the kernel&apos;s launch bounds allow %2.</source>
        <translation>一个线程块有 %1 个线程，但内核的启动边界只允许 %2 个。</translation>
    </message>
    <message>
        <source>A block has %1 threads along z, where %2 is the most.</source>
        <translation>一个线程块在 z 方向有 %1 个线程，最多只能有 %2 个。</translation>
    </message>
    <message>
        <source>It uses %1 registers per thread, but a block of %2 threads leaves each %3.</source>
        <translation>它每线程使用 %1 个寄存器，但 %2 个线程的线程块只能给每个线程 %3 个。</translation>
    </message>
    <message>
        <source>The grid has %1 blocks along %2, where %3 is the most.</source>
        <translation>网格在 %2 方向有 %1 个线程块，最多只能有 %3 个。</translation>
    </message>
    <message>
        <source>The grid has %1 blocks along %2, but only x may have more than %3, so it compiles but cannot be launched. Put the long axis first.</source>
        <translation>网格在 %2 方向有 %1 个线程块，但只有 x 方向可以超过 %3，因此能编译却无法启动。请把最长的轴放在最前面。</translation>
    </message>
    <message>
        <source>It asks for clusters of %1 blocks, and %2 has no clusters.</source>
        <translation>它要求 %1 个线程块的集群，而 %2 不支持集群。</translation>
    </message>
    <message>
        <source>A cluster has %1 blocks, but %2 allows %3.</source>
        <translation>一个集群有 %1 个线程块，但 %2 最多允许 %3 个。</translation>
    </message>
    <message>
        <source>A cluster has %1 blocks, and more than %2 need cudaFuncAttributeNonPortableClusterSizeAllowed.</source>
        <translation>一个集群有 %1 个线程块，超过 %2 个时需要 cudaFuncAttributeNonPortableClusterSizeAllowed。</translation>
    </message>
    <message>
        <source>The grid has %1 blocks along %2, which is no multiple of the cluster&apos;s %3.</source>
        <translation>网格在 %2 方向有 %1 个线程块，不是集群大小 %3 的倍数。</translation>
    </message>
    <message>
        <source>It needs %1 bytes of shared memory, and %2 allows %3, so it compiles but cannot be launched. Use smaller tiles or fewer stages.</source>
        <translation>它需要 %1 字节共享内存，而 %2 只允许 %3 字节，因此能编译却无法启动。请使用更小的分块或更少的流水级。</translation>
    </message>
    <message>
        <source>It needs %1 bytes of shared memory, and more than %2 can be launched only after cudaFuncSetAttribute with cudaFuncAttributeMaxDynamicSharedMemorySize.</source>
        <translation>它需要 %1 字节共享内存，超过 %2 字节时必须先用 cudaFuncSetAttribute 设置 cudaFuncAttributeMaxDynamicSharedMemorySize 才能启动。</translation>
    </message>
    <message>
        <source>The grid has %1 blocks along %2, where 1 is the least.</source>
        <translation>网格在 %2 方向有 %1 个线程块，至少要有 1 个。</translation>
    </message>
    <message>
        <source>It is launched with %1 bytes of dynamic shared memory, but cudaFuncSetAttribute has allowed %2.</source>
        <translation>它启动时使用 %1 字节动态共享内存，但 cudaFuncSetAttribute 只允许了 %2 字节。</translation>
    </message>
</context>
<context>
    <name>Origin</name>
    <message>
        <source>set by you</source>
        <translation>由你设置</translation>
    </message>
    <message>
        <source>from the directive on line %1</source>
        <translation>来自第 %1 行的指示</translation>
    </message>
    <message>
        <source>from a dry run</source>
        <translation>来自试运行</translation>
    </message>
    <message>
        <source>from the call on line %1</source>
        <translation>来自第 %1 行的调用</translation>
    </message>
    <message>
        <source>from the decorator on line %1</source>
        <translation>来自第 %1 行的装饰器</translation>
    </message>
    <message>
        <source>the parameter&apos;s default</source>
        <translation>参数的默认值</translation>
    </message>
    <message>
        <source>from the first autotune configuration</source>
        <translation>来自第一个自动调优配置</translation>
    </message>
    <message>
        <source>from the environment</source>
        <translation>来自环境变量</translation>
    </message>
    <message>
        <source>this machine&apos;s GPU</source>
        <translation>本机的 GPU</translation>
    </message>
    <message>
        <source>assumed: no target is named and no GPU was found</source>
        <translation>假定：未指定目标，也未找到 GPU</translation>
    </message>
    <message>
        <source>from %1</source>
        <translation>来自 %1</translation>
    </message>
    <message>
        <source>from the project&apos;s settings</source>
        <translation>来自项目的设置</translation>
    </message>
    <message>
        <source>the host&apos;s GPU</source>
        <translation>主机的 GPU</translation>
    </message>
</context>
<context>
    <name>PaddingCheck</name>
    <message>
        <source>Elements</source>
        <translation>元素</translation>
    </message>
    <message>
        <source>Columns</source>
        <translation>列</translation>
    </message>
    <message>
        <source>Rows</source>
        <translation>行</translation>
    </message>
    <message>
        <source>Along axis %1, indices</source>
        <translation>沿第 %1 轴的下标</translation>
    </message>
    <message>
        <source>%1 %2..%3 of %4 lie past the edge of %5 (%6) and are filled with 0</source>
        <translation>%4 的%1 %2..%3 超出了 %5（%6）的边界，被填充为 0</translation>
    </message>
    <message>
        <source>Past the edge of %1 (%2), the values of %3 are filled with 0</source>
        <translation>超出 %1（%2）的边界时，%3 的值被填充为 0</translation>
    </message>
    <message>
        <source>%1, and reach %2 on line %3. The result is wrong when all real values are %4: fill the padding with %5, using T.if_then_else.</source>
        <translation>%1，并进入第 %3 行的 %2。当真实值全为%4时结果就会出错：请用 T.if_then_else 把填充部分设为 %5。</translation>
    </message>
    <message>
        <source>negative</source>
        <translation>负数</translation>
    </message>
    <message>
        <source>positive</source>
        <translation>正数</translation>
    </message>
    <message>
        <source>the zeros take part here</source>
        <translation>这些零在这里参与运算</translation>
    </message>
</context>
<context>
    <name>PipelineCheck</name>
    <message>
        <source>%1 is filled on lines %2 and %3 of one pipelined loop.</source>
        <translation>%1 在同一个流水循环的第 %2 行和第 %3 行都被填充。</translation>
    </message>
    <message>
        <source>%1 is filled on line %2 of a pipelined loop, and changed on line %3.</source>
        <translation>%1 在流水循环的第 %2 行被填充，又在第 %3 行被修改。</translation>
    </message>
    <message>
        <source>The kernel is valid, but TileLang&apos;s producer warps issue both copies before either is read, so the result is wrong.</source>
        <translation>内核本身没有错，但 TileLang 的生产者线程束在任何读取之前就发出了两次复制，所以结果是错的。</translation>
    </message>
    <message>
        <source>The kernel is valid, but TileLang cannot pipeline it.</source>
        <translation>内核本身没有错，但 TileLang 无法将它流水化。</translation>
    </message>
    <message>
        <source>Give the second copy its own buffer</source>
        <translation>给第二次复制单独的缓冲区</translation>
    </message>
    <message>
        <source>Write to another buffer</source>
        <translation>写入另一个缓冲区</translation>
    </message>
    <message>
        <source> (%1 bytes in all for the two).</source>
        <translation>（两者共 %1 字节）。</translation>
    </message>
    <message>
        <source>the first copy into %1</source>
        <translation>对 %1 的第一次复制</translation>
    </message>
    <message>
        <source>the pipelined loop</source>
        <translation>流水循环</translation>
    </message>
    <message>
        <source>%1 is read while the T.%2 on line %3 may still be writing it. Put %4 between them.</source>
        <translation>读取 %1 时，第 %3 行的 T.%2 可能仍在写它。请在两者之间加入 %4。</translation>
    </message>
    <message>
        <source>this returns before its work is done</source>
        <translation>这个调用在工作完成前就返回</translation>
    </message>
    <message>
        <source>In the generated code, %1 is read with no wait after the cp.async from line %2. If that is a plain T.copy, the kernel is valid and TileLang mishandles it: move the copy out of the pipelined loop, or set num_stages=0.</source>
        <translation>在生成的代码中，第 %2 行的 cp.async 之后没有等待就读取了 %1。如果那是普通的 T.copy，则内核本身没有错，是 TileLang 处理有误：请把复制移出流水循环，或设置 num_stages=0。</translation>
    </message>
    <message>
        <source>this becomes an asynchronous copy</source>
        <translation>这里会变成异步复制</translation>
    </message>
</context>
<context>
    <name>Project</name>
    <message>
        <source>tests: there is no %1</source>
        <translation>tests：%1 不存在</translation>
    </message>
    <message>
        <source>%1 must be a whole number, 0 or more</source>
        <translation>%1 必须是不小于 0 的整数</translation>
    </message>
    <message>
        <source>There is no setting %1; the nearest is %2</source>
        <translation>没有名为 %1 的设置；最接近的是 %2</translation>
    </message>
    <message>
        <source>%1 must be text in quotes</source>
        <translation>%1 必须是带引号的文本</translation>
    </message>
    <message>
        <source>%1 must be a list of texts in quotes, such as [&quot;a&quot;, &quot;b&quot;]</source>
        <translation>%1 必须是带引号文本的列表，例如 [&quot;a&quot;, &quot;b&quot;]</translation>
    </message>
    <message>
        <source>%1 must be a table</source>
        <translation>%1 必须是一个表</translation>
    </message>
    <message>
        <source>A host cannot be named simulator or gpu, nor begin with - or ssh:, and this is &apos;%1&apos;</source>
        <translation>主机不能命名为 simulator 或 gpu，也不能以 - 或 ssh: 开头，而这里是“%1”</translation>
    </message>
    <message>
        <source>hosts.%1 needs a command, such as [&quot;ssh&quot;, &quot;gpu1&quot;]</source>
        <translation>hosts.%1 需要 command，例如 [&quot;ssh&quot;, &quot;gpu1&quot;]</translation>
    </message>
</context>
<context>
    <name>Proposals</name>
    <message>
        <source> and </source>
        <translation> 和 </translation>
    </message>
    <message>
        <source>Allocate %1 as %2</source>
        <translation>把 %1 分配为 %2</translation>
    </message>
    <message>
        <source>%1=%2 (now %3)</source>
        <translation>%1=%2（现为 %3）</translation>
    </message>
    <message>
        <source>%1 of shape (%2)</source>
        <translation>形状为 (%2) 的 %1</translation>
    </message>
    <message>
        <source>%1=%2 on line %3</source>
        <translation>第 %3 行的 %1=%2</translation>
    </message>
    <message>
        <source>Add %1</source>
        <translation>添加 %1</translation>
    </message>
    <message>
        <source>Use %1</source>
        <translation>使用 %1</translation>
    </message>
</context>
<context>
    <name>RaceCheck</name>
    <message>
        <source>the iterations of this loop run on different threads</source>
        <translation>这个循环的各次迭代在不同的线程上运行</translation>
    </message>
    <message>
        <source>%1 is in %2 memory</source>
        <translation>%1 位于 %2 内存</translation>
    </message>
    <message>
        <source> (%1 of them on %2%3)</source>
        <translation>（其中 %1 个在 %2%3 上）</translation>
    </message>
    <message>
        <source>%1 threads write different values to %2 at once%3, and any one may win.</source>
        <translation>%1 个线程同时向 %2 写入不同的值%3，留下哪一个无法确定。</translation>
    </message>
    <message>
        <source>%1 threads read and write %2 at once%3, so updates are lost. Use %4.</source>
        <translation>%1 个线程同时读写 %2%3，更新会丢失。请使用 %4。</translation>
    </message>
    <message>
        <source>%1 or %2</source>
        <translation>%1 或 %2</translation>
    </message>
    <message>
        <source>%1 or T.alloc_reducer</source>
        <translation>%1 或 T.alloc_reducer</translation>
    </message>
    <message>
        <source>Thread %1 reads %2%3 as %4 while thread %5 writes it as %6, so it may get either value. Write to a second buffer.</source>
        <translation>线程 %1 以 %4 读取 %2%3，同时线程 %5 以 %6 写入它，所以可能读到任一个值。请写入另一个缓冲区。</translation>
    </message>
    <message>
        <source>The iterations that update %1 run on %2 different threads. Each changes only its own copy in a register, so line %3 gets one thread&apos;s part. Use %4.</source>
        <translation>更新 %1 的迭代在 %2 个不同的线程上运行。每个线程只修改自己寄存器中的副本，所以第 %3 行只得到一个线程的那部分。请使用 %4。</translation>
    </message>
    <message>
        <source>the partial result is used here</source>
        <translation>部分结果在这里被使用</translation>
    </message>
</context>
<context>
    <name>Rebindings</name>
    <message>
        <source>%1 is a Python constant, and this loop&apos;s body is traced only once, so it goes from %2 to %3 in every iteration and never further. Compute it from the loop&apos;s variable, or use T.alloc_var.</source>
        <translation>%1 是 Python 常量，而循环体只被追踪一次，所以它在每次迭代中都只是从 %2 变为 %3，不会继续变化。请由循环变量算出它，或使用 T.alloc_var。</translation>
    </message>
    <message>
        <source>this loop runs on the device</source>
        <translation>这个循环在设备上运行</translation>
    </message>
    <message>
        <source>all %1 values that line %2 reads are %3</source>
        <translation>第 %2 行读取的 %1 个值全是 %3</translation>
    </message>
    <message>
        <source>line %1 always reads %2</source>
        <translation>第 %1 行总是读到 %2</translation>
    </message>
    <message>
        <source>%1 = %2 takes effect whatever the condition, because a Python constant is bound while the kernel is traced: %3. Use T.if_then_else, T.max or T.min, or T.alloc_var.</source>
        <translation>无论条件如何，%1 = %2 都会生效，因为 Python 常量在追踪内核时就已绑定：%3。请使用 T.if_then_else、T.max、T.min 或 T.alloc_var。</translation>
    </message>
    <message>
        <source>this condition is known only on the device</source>
        <translation>这个条件只有在设备上才能确定</translation>
    </message>
    <message>
        <source>%1 is read here</source>
        <translation>%1 在这里被读取</translation>
    </message>
</context>
<context>
    <name>Rename</name>
    <message>
        <source>Put the cursor on a variable or a parameter of a Python function.</source>
        <translation>请把光标放在 Python 函数的变量或参数上。</translation>
    </message>
    <message>
        <source>%1 is not local to a function, so other files may use it. Find References lists them.</source>
        <translation>%1 不是函数的局部名称，其他文件可能用到它。可用“查找引用”列出。</translation>
    </message>
    <message>
        <source>%1 is the name of an import.</source>
        <translation>%1 是导入的名称。</translation>
    </message>
    <message>
        <source>The function has a syntax error, so not all uses of %1 can be found.</source>
        <translation>函数有语法错误，无法找到 %1 的全部用法。</translation>
    </message>
    <message>
        <source>%1 cannot be a name in Python.</source>
        <translation>%1 不能用作 Python 名称。</translation>
    </message>
    <message>
        <source>Line %1 already uses %2.</source>
        <translation>第 %1 行已经使用了 %2。</translation>
    </message>
    <message>
        <source>Other files that pass %1 by name are not changed.</source>
        <translation>按名称传递 %1 的其他文件没有改动。</translation>
    </message>
    <message>
        <source>Nor are the strings and keywords on these lines: %1.</source>
        <translation>以下各行的字符串和关键字参数也没有改动：%1。</translation>
    </message>
</context>
<context>
    <name>Run</name>
    <message>
        <source>%1, on a simulated %2</source>
        <translation>%1，在模拟的 %2 上</translation>
    </message>
</context>
<context>
    <name>RunFindings</name>
    <message>
        <source>called from here</source>
        <translation>从这里调用</translation>
    </message>
    <message>
        <source>. The compiler names no Python line for it, only: %1</source>
        <translation>。编译器没有给出对应的 Python 行，只有：%1</translation>
    </message>
    <message>
        <source>launched here</source>
        <translation>在这里启动</translation>
    </message>
    <message>
        <source>launched here, in %1</source>
        <translation>在这里启动，位于 %1</translation>
    </message>
    <message>
        <source>thread %1 of block %2</source>
        <translation>线程块 %2 的线程 %1</translation>
    </message>
    <message>
        <source>element %1 of %2</source>
        <translation>%2 的第 %1 个元素</translation>
    </message>
    <message>
        <source>byte %1 of shared memory</source>
        <translation>共享内存的第 %1 字节</translation>
    </message>
    <message>
        <source>byte %1 of its local arrays</source>
        <translation>其局部数组的第 %1 字节</translation>
    </message>
    <message>
        <source>byte %1 of the kernel&apos;s parameters</source>
        <translation>内核参数的第 %1 字节</translation>
    </message>
    <message>
        <source>address 0x%1, which is in no tensor</source>
        <translation>不属于任何张量的地址 0x%1</translation>
    </message>
    <message>
        <source>byte %1 of a tensor or variable that it found by its address</source>
        <translation>通过地址找到的张量或变量的第 %1 字节</translation>
    </message>
    <message>
        <source>writes %1</source>
        <translation>写 %1</translation>
    </message>
    <message>
        <source>reads %1</source>
        <translation>读 %1</translation>
    </message>
    <message>
        <source>Out of bounds: %1 %2</source>
        <translation>越界：%1 %2</translation>
    </message>
    <message>
        <source>, which has %1</source>
        <translation>，而它只有 %1</translation>
    </message>
    <message>
        <source>. The line reaches as far as %1</source>
        <translation>。这一行最远访问到 %1</translation>
    </message>
    <message>
        <source>. Guard or mask the access, or make the buffer larger</source>
        <translation>。请给访问加上条件或掩码，或者加大缓冲区</translation>
    </message>
    <message>
        <source>an asynchronous operation</source>
        <translation>一个异步操作</translation>
    </message>
    <message>
        <source>another thread of its warp</source>
        <translation>同一 warp 的另一个线程</translation>
    </message>
    <message>
        <source>warp %1 of block %2</source>
        <translation>线程块 %2 的 warp %1</translation>
    </message>
    <message>
        <source>Blocks run in no order, so give each its own elements, or use an atomic</source>
        <translation>线程块的执行没有先后顺序，请让每个线程块只处理自己的元素，或者使用原子操作</translation>
    </message>
    <message>
        <source>Wait for it first, and then have the threads meet at a barrier</source>
        <translation>请先等待它完成，再让各线程在屏障处会合</translation>
    </message>
    <message>
        <source>Let one thread do it, or use an atomic</source>
        <translation>请只让一个线程来做，或者使用原子操作</translation>
    </message>
    <message>
        <source>Put a barrier that all threads reach between the two, or use an atomic</source>
        <translation>请在两者之间放一个所有线程都会到达的屏障，或者使用原子操作</translation>
    </message>
    <message>
        <source>Race: %1 %2 while %3 writes it. %4</source>
        <translation>数据竞争：%1 %2，同时 %3 在写它。%4</translation>
    </message>
    <message>
        <source>Race: %1 %2 while %3 reads it. %4</source>
        <translation>数据竞争：%1 %2，同时 %3 在读它。%4</translation>
    </message>
    <message>
        <source>the other access, a write</source>
        <translation>另一次访问（写）</translation>
    </message>
    <message>
        <source>the other access, a read</source>
        <translation>另一次访问（读）</translation>
    </message>
    <message>
        <source>TileLang has moved a barrier out of this condition, which leaves the race</source>
        <translation>TileLang 把一个屏障移到了这个条件之外，竞争因此仍然存在</translation>
    </message>
    <message>
        <source>Hang: warp %1 of block %2 %3</source>
        <translation>死锁：线程块 %2 的 warp %1 %3</translation>
    </message>
    <message>
        <source>Hang: %1 warps of block %3, from warp %2 on, each %4</source>
        <translation>死锁：线程块 %3 中从 warp %2 起的 %1 个 warp 都%4</translation>
    </message>
    <message>
        <source>the mbarrier at byte %1 of shared memory</source>
        <translation>共享内存第 %1 字节处的 mbarrier</translation>
    </message>
    <message>
        <source>waits for ever at %1, which has had %2 of the %3 arrivals that it expects</source>
        <translation>永远等在 %1，它需要 %3 次到达，却只有 %2 次</translation>
    </message>
    <message>
        <source>, and is off by %1 bytes of copies. Make the bytes that it expects those that are copied</source>
        <translation>，而且复制的字节数相差 %1。请让它等待的字节数与实际复制的一致</translation>
    </message>
    <message>
        <source>. See what holds up the threads that are to arrive, and check the parity</source>
        <translation>。请查看应当到达的线程被什么挡住，并检查相位</translation>
    </message>
    <message>
        <source>. Make its count that of the threads that arrive</source>
        <translation>。请把它的计数设为实际到达的线程数</translation>
    </message>
    <message>
        <source>it is made here</source>
        <translation>它在这里创建</translation>
    </message>
    <message>
        <source>No launch writes %1 (%2 elements)</source>
        <translation>没有任何一次启动写入 %1（%2 个元素）</translation>
    </message>
    <message>
        <source>No launch writes %2 elements within %1</source>
        <translation>%1 中有 %2 个元素没有被任何一次启动写入</translation>
    </message>
    <message>
        <source>No launch writes %1</source>
        <translation>没有任何一次启动写入 %1</translation>
    </message>
    <message>
        <source>, so they hold whatever was there. Check that the grid rounds up and that the guards leave nothing out, or start from zeros</source>
        <translation>，所以它们保留着原有的任意内容。请检查网格是否向上取整、条件是否有遗漏，或者从全零开始</translation>
    </message>
    <message>
        <source>the kernel</source>
        <translation>内核</translation>
    </message>
    <message>
        <source>they are read here</source>
        <translation>它们在这里被读取</translation>
    </message>
    <message>
        <source>Outside its view: %1 %2, counted from its start. %3 has the shape (%4) and the strides (%5), so that belongs to the rest of its storage. Follow its strides and its size, or pass a contiguous copy</source>
        <translation>超出视图：%1 %2（从视图起点算起）。%3 的形状为 (%4)，步长为 (%5)，所以该位置属于存储的其余部分。请按它的步长和大小访问，或者传入连续的副本</translation>
    </message>
    <message>
        <source>Misaligned: %1 %2 with an access that must start at a multiple of %3 bytes. Pass a tensor whose start and rows are aligned, or use narrower accesses</source>
        <translation>未对齐：%1 %2，而这种访问的起点必须是 %3 字节的倍数。请传入起点和各行都对齐的张量，或者使用更窄的访问</translation>
    </message>
    <message>
        <source>the access</source>
        <translation>这次访问</translation>
    </message>
    <message>
        <source>This wraps around in 32 bits, so %1 %2. Compute the offset in 64 bits, from its first factor on</source>
        <translation>这里在 32 位中回绕，于是 %1 %2。请从第一个因子起就用 64 位计算偏移</translation>
    </message>
    <message>
        <source>what comes of it is stored here</source>
        <translation>由它得到的值在这里存储</translation>
    </message>
    <message>
        <source>Unwritten memory reaches a result: %1 %2, which nothing has written. Fill the buffer first, or leave that part out</source>
        <translation>未写入的内存进入了结果：%1 %2，但那里从未被写入。请先填充缓冲区，或者不要使用那一部分</translation>
    </message>
    <message>
        <source>it is stored here</source>
        <translation>它在这里存储</translation>
    </message>
    <message>
        <source>This makes a NaN or an infinity in %1, which reaches %2. Look for a division by zero, an overflow, or the difference of two infinities</source>
        <translation>这里在 %1 中产生了 NaN 或无穷大，并传到了 %2。请查找除以零、溢出或两个无穷大相减</translation>
    </message>
    <message>
        <source>the product</source>
        <translation>这次乘法</translation>
    </message>
    <message>
        <source>Race: %1 uses an accumulator that wgmma is still writing. Wait for the product first</source>
        <translation>数据竞争：%1 使用了 wgmma 仍在写入的累加器。请先等待乘法完成</translation>
    </message>
    <message>
        <source>the others pair with it from here</source>
        <translation>其他线程从这里与它配对</translation>
    </message>
    <message>
        <source>Not all threads reach this barrier: warp %1 of block %2 does, and warp %3 goes past it. So it orders nothing, and may hang. Move it out of its condition</source>
        <translation>并非所有线程都到达这个屏障：线程块 %2 的 warp %1 到达了，而 warp %3 绕过了它。所以它起不到排序作用，还可能死锁。请把它移到条件之外</translation>
    </message>
    <message>
        <source>waits for ever at %1, which %2 of the %3 threads that it expects have reached. Have all of them reach it</source>
        <translation>永远等在 %1，它需要 %3 个线程，却只有 %2 个到达。请让它们全部到达</translation>
    </message>
    <message>
        <source>the cluster&apos;s barrier</source>
        <translation>集群的屏障</translation>
    </message>
    <message>
        <source>barrier %1</source>
        <translation>屏障 %1</translation>
    </message>
    <message>
        <source>%1 lanes of warp %2 of block %3 wait here for lanes that never come, which may hang. Move this out of its condition, or name only those lanes in its mask</source>
        <translation>线程块 %3 的 warp %2 中有 %1 个通道在这里等待永远不会到来的通道，可能死锁。请把它移到条件之外，或者在掩码中只列出这些通道</translation>
    </message>
    <message>
        <source>goes round this loop for ever, since nothing changes what it waits for</source>
        <translation>永远在这个循环里转，因为没有任何操作改变它所等待的内容</translation>
    </message>
    <message>
        <source>An mbarrier that has not been made is used by %1. Initialise it, and have the threads meet at a barrier first</source>
        <translation>%1 使用了尚未创建的 mbarrier。请先初始化它，并让各线程在屏障处会合</translation>
    </message>
    <message>
        <source>The kernel stops itself in %1</source>
        <translation>内核在 %1 中自行终止</translation>
    </message>
    <message>
        <source>An assertion fails in %1: %2</source>
        <translation>%1 中的断言失败：%2</translation>
    </message>
    <message>
        <source>Unwritten memory reaches a result: %1 reads a part of %2 that nothing has written. Clear or fill it first</source>
        <translation>未写入的内存影响了结果：%1 读取了 %2 中从未写入的部分。请先清零或填充</translation>
    </message>
</context>
<context>
    <name>RunReport</name>
    <message>
        <source>The simulator does not run %1, so the script was stopped here</source>
        <translation>模拟器不能运行 %1，所以脚本在这里停止</translation>
    </message>
    <message>
        <source>Benchmarks ran their function once. The times that they gave mean nothing.</source>
        <translation>基准测试只运行了一次函数，给出的时间没有意义。</translation>
    </message>
    <message>
        <source>Autotuners tried two of their configurations. The others are not checked.</source>
        <translation>自动调优器只尝试了两个配置，其余配置未经检查。</translation>
    </message>
    <message>
        <source>cuTile kernels were compiled for sm_89, so their code for TMA is not checked.</source>
        <translation>cuTile 内核是针对 sm_89 编译的，所以使用 TMA 的代码未经检查。</translation>
    </message>
    <message>
        <source>The simulator could not finish %1: %2</source>
        <translation>模拟器未能完成 %1：%2</translation>
    </message>
    <message>
        <source>Only the chosen blocks of %1 ran: %2 of %3</source>
        <translation>%1 只运行了选定的线程块：%3 个中的 %2 个</translation>
    </message>
    <message>
        <source>The script succeeded.</source>
        <translation>脚本成功结束。</translation>
    </message>
    <message>
        <source>The script failed with status %1.</source>
        <translation>脚本失败，状态为 %1。</translation>
    </message>
    <message>
        <source>The script was stopped.</source>
        <translation>脚本已被停止。</translation>
    </message>
    <message>
        <source>No launch reached the simulator, so nothing was checked.</source>
        <translation>没有任何启动到达模拟器，所以没有检查任何内容。</translation>
    </message>
    <message>
        <source>Launches on the simulator: %1. Errors: %2. Warnings: %3.</source>
        <translation>模拟器上的启动：%1。错误：%2。警告：%3。</translation>
    </message>
    <message>
        <source>Not all was run, so this is no pass.</source>
        <translation>有一部分没有运行，所以不算通过。</translation>
    </message>
    <message>
        <source>%1 has run %2 of its %3 blocks</source>
        <translation>%1 已运行 %3 个线程块中的 %2 个</translation>
    </message>
    <message>
        <source>%1 after %2 s</source>
        <translation>%1，用时 %2 秒</translation>
    </message>
    <message>
        <source>%1, and needs about %2 s more</source>
        <translation>%1，大约还需要 %2 秒</translation>
    </message>
    <message>
        <source>%1, and needs about %2 min more</source>
        <translation>%1，大约还需要 %2 分钟</translation>
    </message>
    <message>
        <source>%1, and needs about %2 h more</source>
        <translation>%1，大约还需要 %2 小时</translation>
    </message>
    <message>
        <source>The script ran to its end, but errors were found.</source>
        <translation>脚本已运行结束，但发现了错误。</translation>
    </message>
    <message>
        <source>A sample leaves its launch&apos;s outputs unfinished. Later launches were not checked, and the script&apos;s own checks mean nothing.</source>
        <translation>抽样使该次启动的输出不完整。之后的启动未经检查，脚本自己的检查也没有意义。</translation>
    </message>
    <message>
        <source>The script ended with status %1.</source>
        <translation>脚本以状态 %1 结束。</translation>
    </message>
    <message>
        <source>%1, each of %2 launches</source>
        <translation>%1，%2 次启动均如此</translation>
    </message>
    <message>
        <source>The report is of this code. Nothing was run.</source>
        <translation>报告与这份代码相符。没有运行任何内容。</translation>
    </message>
    <message>
        <source>No launch of your own kernels was seen.</source>
        <translation>没有看到你自己的内核被启动。</translation>
    </message>
    <message>
        <source>Launches on %1: %2.</source>
        <translation>在 %1 上的启动：%2。</translation>
    </message>
    <message>
        <source>Their accesses were not checked.</source>
        <translation>未检查它们的访问。</translation>
    </message>
    <message>
        <source>Checked by %1. Errors: %2. Warnings: %3.</source>
        <translation>已由 %1 检查。错误：%2。警告：%3。</translation>
    </message>
    <message>
        <source>Not all that was asked for could be done.</source>
        <translation>所请求的工作未能全部完成。</translation>
    </message>
</context>
<context>
    <name>SanitizerFindings</name>
    <message>
        <source>. It is in %1, on a line that is not known</source>
        <translation>。它位于 %1 中，行号未知</translation>
    </message>
    <message>
        <source>called from here</source>
        <translation>从这里调用</translation>
    </message>
    <message>
        <source>launched here</source>
        <translation>在这里启动</translation>
    </message>
    <message>
        <source>launched here, in %1</source>
        <translation>在这里启动，位于 %1</translation>
    </message>
    <message>
        <source>a thread</source>
        <translation>某个线程</translation>
    </message>
    <message>
        <source>thread %1 of block %2</source>
        <translation>线程块 %2 的线程 %1</translation>
    </message>
    <message>
        <source>byte %1 of shared memory</source>
        <translation>共享内存的第 %1 字节</translation>
    </message>
    <message>
        <source>address 0x%1</source>
        <translation>地址 0x%1</translation>
    </message>
    <message>
        <source>element %1 of %2</source>
        <translation>%2 的第 %1 个元素</translation>
    </message>
    <message>
        <source>, which has %1</source>
        <translation>，而它只有 %1</translation>
    </message>
    <message>
        <source>%1 is stopped (%2)</source>
        <translation>%1 被停止（%2）</translation>
    </message>
    <message>
        <source>%1 writes %2</source>
        <translation>%1 写入 %2</translation>
    </message>
    <message>
        <source>%1 reads %2</source>
        <translation>%1 读取 %2</translation>
    </message>
    <message>
        <source>Race: a thread reads shared memory here while another writes it</source>
        <translation>数据竞争：一个线程在此读取共享内存，同时另一个线程在写入</translation>
    </message>
    <message>
        <source>Race: a thread writes shared memory here while another writes it</source>
        <translation>数据竞争：一个线程在此写入共享内存，同时另一个线程也在写入</translation>
    </message>
    <message>
        <source>Race: a thread writes shared memory here while another reads it</source>
        <translation>数据竞争：一个线程在此写入共享内存，同时另一个线程在读取</translation>
    </message>
    <message>
        <source>. Put a barrier that all threads reach between the two, or use an atomic</source>
        <translation>。请在两者之间放一个所有线程都会到达的屏障，或使用原子操作</translation>
    </message>
    <message>
        <source>the other access, a write</source>
        <translation>另一次访问（写）</translation>
    </message>
    <message>
        <source>the other access, a read</source>
        <translation>另一次访问（读）</translation>
    </message>
    <message>
        <source>Out of bounds: %1. Guard or mask the access, or make the buffer larger</source>
        <translation>越界：%1。请为该访问加上条件或掩码，或增大缓冲区</translation>
    </message>
    <message>
        <source>Misaligned: %1, and the access must start at a multiple of its size. Pass a tensor whose start and rows are aligned, or use narrower accesses</source>
        <translation>未对齐：%1，而访问必须从其大小的整数倍处开始。请传入起点和各行都已对齐的张量，或使用更窄的访问</translation>
    </message>
    <message>
        <source>Unwritten memory: %1, which nothing has written. Fill the buffer first, or leave that part out</source>
        <translation>未写入的内存：%1，而它从未被写入。请先填充缓冲区，或避开那一部分</translation>
    </message>
    <message>
        <source>A barrier is misused by %1, which may hang (%2). Have all the threads that it names reach it, and no others</source>
        <translation>%1 误用了屏障，可能导致死锁（%2）。请让屏障指定的线程全部到达，且没有其他线程到达</translation>
    </message>
    <message>
        <source>The kernel stops itself in %1</source>
        <translation>内核在 %1 中自行终止</translation>
    </message>
    <message>
        <source>compute-sanitizer reports this of %1: %2</source>
        <translation>compute-sanitizer 对 %1 的报告：%2</translation>
    </message>
    <message>
        <source>%1 did not check the run to its end: %2</source>
        <translation>%1 没有检查到运行结束：%2</translation>
    </message>
    <message>
        <source>%1 made more reports than are kept.</source>
        <translation>%1 的报告数量超过了保留上限。</translation>
    </message>
    <message>
        <source>What %1 said of other libraries&apos; kernels is left out.</source>
        <translation>已略去 %1 对其他库的内核的报告。</translation>
    </message>
</context>
<context>
    <name>SimulatorInspector</name>
    <message>
        <source>Between 1 and %1 bytes can be read at once</source>
        <translation>一次可以读取 1 至 %1 字节</translation>
    </message>
    <message>
        <source>The simulator cannot read that</source>
        <translation>模拟器无法读取该内容</translation>
    </message>
</context>
<context>
    <name>Space</name>
    <message>
        <source>That is %1 variants, and a sweep takes at most %2</source>
        <translation>共有 %1 个变体，而一次扫描最多 %2 个</translation>
    </message>
    <message>
        <source>&apos;%1&apos; is neither a Python value nor a range such as 2..4, 32..128+32 or 16..256*2</source>
        <translation>“%1”既不是 Python 值，也不是 2..4、32..128+32 或 16..256*2 这样的范围</translation>
    </message>
    <message>
        <source>The range %1 does not lead upwards</source>
        <translation>范围 %1 不是递增的</translation>
    </message>
    <message>
        <source>&apos;%1&apos; is not NAME=VALUE,VALUE,...</source>
        <translation>“%1”不是 NAME=VALUE,VALUE,... 的形式</translation>
    </message>
    <message>
        <source>%1 is given twice</source>
        <translation>%1 重复给出</translation>
    </message>
</context>
<context>
    <name>Spills</name>
    <message>
        <source>%1 needs %2 registers per thread, and the limit is %3</source>
        <translation>%1 每线程需要 %2 个寄存器，而上限是 %3</translation>
    </message>
    <message>
        <source>The kernel needs more than its %1 registers per thread, of which %2 takes %3</source>
        <translation>内核每线程的 %1 个寄存器不够用，其中 %2 占了 %3 个</translation>
    </message>
    <message>
        <source>The kernel needs more than its %1 registers per thread</source>
        <translation>内核每线程的 %1 个寄存器不够用</translation>
    </message>
    <message>
        <source>; ptxas reports %1 bytes of spill stores.</source>
        <translation>；ptxas 报告溢出写入 %1 字节。</translation>
    </message>
    <message>
        <source>, so it will spill to local memory.</source>
        <translation>，所以会溢出到局部内存。</translation>
    </message>
    <message>
        <source>%1 threads share it</source>
        <translation>由 %1 个线程分担</translation>
    </message>
    <message>
        <source>It needs more than its %1 registers per thread, and spills %2 bytes. Give each thread less to hold.</source>
        <translation>它每线程的 %1 个寄存器不够用，溢出了 %2 字节。请减少每个线程持有的数据。</translation>
    </message>
</context>
<context>
    <name>Stalls</name>
    <message>
        <source>The hottest lines:</source>
        <translation>最耗时的行：</translation>
    </message>
    <message>
        <source>%1, most of all %2</source>
        <translation>%1，主要在%2</translation>
    </message>
    <message>
        <source>The main reason: the warps spend %1 of their time %2. %3</source>
        <translation>主要原因：warp 有 %1 的时间在%2。%3</translation>
    </message>
    <message>
        <source>issuing instructions</source>
        <translation>发射指令</translation>
    </message>
    <message>
        <source>Only fewer instructions would make it faster.</source>
        <translation>只有减少指令才能更快。</translation>
    </message>
    <message>
        <source>waiting for a busy arithmetic unit</source>
        <translation>等待繁忙的运算单元</translation>
    </message>
    <message>
        <source>Less or cheaper arithmetic would help.</source>
        <translation>减少运算或改用更廉价的运算会有帮助。</translation>
    </message>
    <message>
        <source>waiting for the result of the instruction before</source>
        <translation>等待前一条指令的结果</translation>
    </message>
    <message>
        <source>More warps, or more independent work in each thread, would hide that.</source>
        <translation>增加 warp，或让每个线程有更多互不依赖的工作，可以掩盖这段等待。</translation>
    </message>
    <message>
        <source>waiting for a load from global memory</source>
        <translation>等待全局内存的加载</translation>
    </message>
    <message>
        <source>That shows on the line that first uses the value. Unless the bandwidth is near its peak, have more loads under way at once.</source>
        <translation>它显示在首次使用该值的那一行。除非带宽已接近峰值，否则请让更多加载同时进行。</translation>
    </message>
    <message>
        <source>waiting for shared memory, a shuffle or a function such as exp</source>
        <translation>等待共享内存、shuffle 或 exp 之类的函数</translation>
    </message>
    <message>
        <source>Look for bank conflicts, and keep values in registers.</source>
        <translation>请检查 bank 冲突，并把值保留在寄存器中。</translation>
    </message>
    <message>
        <source>waiting for room in the queue to global memory</source>
        <translation>等待全局内存队列的空位</translation>
    </message>
    <message>
        <source>Fewer and wider accesses would help, and so would having no spills.</source>
        <translation>更少、更宽的访问会有帮助，消除寄存器溢出也是。</translation>
    </message>
    <message>
        <source>waiting for room in the queue to shared memory</source>
        <translation>等待共享内存队列的空位</translation>
    </message>
    <message>
        <source>Look for bank conflicts, and make fewer and wider accesses.</source>
        <translation>请检查 bank 冲突，并使用更少、更宽的访问。</translation>
    </message>
    <message>
        <source>waiting at a barrier</source>
        <translation>在屏障处等待</translation>
    </message>
    <message>
        <source>Give the warps equal work before it, or have fewer barriers.</source>
        <translation>请让各 warp 在屏障之前的工作量相等，或减少屏障。</translation>
    </message>
    <message>
        <source>waiting for the tensor cores</source>
        <translation>等待张量核心</translation>
    </message>
    <message>
        <source>If the arithmetic is far from its peak, try larger tiles, or more warps that multiply.</source>
        <translation>如果运算速率远低于峰值，请尝试更大的分块，或更多执行乘法的 warp。</translation>
    </message>
    <message>
        <source>waiting for the other side of a pipeline</source>
        <translation>等待流水线的另一端</translation>
    </message>
    <message>
        <source>A producer that waits is ahead, which is well. If the math waits, try more stages.</source>
        <translation>生产者等待说明它领先，这是好事。如果是运算在等待，请尝试更多级数。</translation>
    </message>
    <message>
        <source>waiting for stores to finish</source>
        <translation>等待存储完成</translation>
    </message>
    <message>
        <source>More work for each block would hide that.</source>
        <translation>增加每个线程块的工作量可以掩盖这段等待。</translation>
    </message>
    <message>
        <source>waiting for instructions or constants to be fetched</source>
        <translation>等待取指令或常量</translation>
    </message>
    <message>
        <source>That is usual in a very short launch. Otherwise unroll less.</source>
        <translation>这在很短的启动中很常见。否则请减少循环展开。</translation>
    </message>
</context>
<context>
    <name>StaticAnalysis</name>
    <message>
        <source>The kernels under %1 are taken to be for another maker&apos;s compiler, and are not checked. A &lt;typecheck&gt; directive has one checked</source>
        <translation>%1 下的内核被视为面向其他厂商的编译器，因此不作检查。加上 &lt;typecheck&gt; 指示即可检查</translation>
    </message>
</context>
<context>
    <name>Stop</name>
    <message>
        <source>CUDA line %1</source>
        <translation>CUDA 第 %1 行</translation>
    </message>
    <message>
        <source>%1; block %2, thread %3</source>
        <translation>%1；线程块 %2，线程 %3</translation>
    </message>
</context>
<context>
    <name>Storage</name>
    <message>
        <source>Cannot write %1: %2</source>
        <translation>无法写入 %1：%2</translation>
    </message>
    <message>
        <source>another Tilescope holds it</source>
        <translation>另一个 Tilescope 正在占用它</translation>
    </message>
    <message>
        <source>its folder is read-only, or the disk is full</source>
        <translation>所在文件夹是只读的，或磁盘已满</translation>
    </message>
    <message>
        <source>the disk is full</source>
        <translation>磁盘已满</translation>
    </message>
    <message>
        <source>a later Tilescope wrote it</source>
        <translation>它由更新版本的 Tilescope 写入</translation>
    </message>
</context>
<context>
    <name>Suppressions</name>
    <message>
        <source>This suppresses nothing. Write it as %1</source>
        <translation>这样写不会屏蔽任何诊断。请写成 %1</translation>
    </message>
</context>
<context>
    <name>Sweep</name>
    <message>
        <source>%1 has no parameter named %2. It has: %3</source>
        <translation>%1 没有名为 %2 的参数。它有：%3</translation>
    </message>
    <message>
        <source>%1 is a number, so list its values with no brackets: %1=%2</source>
        <translation>%1 是数字，列出其取值时请不要加方括号：%1=%2</translation>
    </message>
</context>
<context>
    <name>SweepRuns</name>
    <message>
        <source>%1 in %2</source>
        <translation>%1 的 %2</translation>
    </message>
    <message>
        <source>The GPU has faulted. %1</source>
        <translation>GPU 出错。%1</translation>
    </message>
    <message>
        <source>The program has failed with status %1</source>
        <translation>程序失败，状态为 %1</translation>
    </message>
    <message>
        <source>Its outputs differ from those of the script&apos;s own launch: %1</source>
        <translation>其输出与脚本自己那次启动的不同：%1</translation>
    </message>
    <message>
        <source>The script&apos;s grid does not follow its values. With that grid: %1</source>
        <translation>脚本的网格不随这些值变化。使用该网格时：%1</translation>
    </message>
    <message>
        <source>The script&apos;s own launch gives other outputs each time</source>
        <translation>脚本自己的启动每次给出的输出都不同</translation>
    </message>
    <message>
        <source>Its outputs have another form, or no known type</source>
        <translation>其输出的形式不同，或类型未知</translation>
    </message>
    <message>
        <source>The launch changes none of its tensors</source>
        <translation>这次启动没有改变任何张量</translation>
    </message>
    <message>
        <source>It could not be timed</source>
        <translation>无法计时</translation>
    </message>
    <message>
        <source>Its outputs differ but have the same sum, as partial sums do: %1</source>
        <translation>其输出不同但总和相同，可能是部分和：%1</translation>
    </message>
    <message>
        <source>The script works out %1 from the values that it had. With that: %2</source>
        <translation>脚本按原来的取值算出了 %1。沿用它时：%2</translation>
    </message>
</context>
<context>
    <name>SweepTable</name>
    <message>
        <source>Status</source>
        <translation>状态</translation>
    </message>
    <message>
        <source>waiting</source>
        <translation>等待中</translation>
    </message>
    <message>
        <source>refused</source>
        <translation>已拒绝</translation>
    </message>
    <message>
        <source>failed</source>
        <translation>失败</translation>
    </message>
    <message>
        <source>cannot launch</source>
        <translation>无法启动</translation>
    </message>
    <message>
        <source>compiled</source>
        <translation>已编译</translation>
    </message>
    <message>
        <source>Result</source>
        <translation>结果</translation>
    </message>
    <message>
        <source>right</source>
        <translation>正确</translation>
    </message>
    <message>
        <source>wrong</source>
        <translation>错误</translation>
    </message>
    <message>
        <source>unknown</source>
        <translation>未知</translation>
    </message>
    <message>
        <source>Time</source>
        <translation>时间</translation>
    </message>
    <message>
        <source>GPU</source>
        <translation>GPU</translation>
    </message>
    <message>
        <source>none</source>
        <translation>无</translation>
    </message>
    <message>
        <source>%1-way</source>
        <translation>%1 路</translation>
    </message>
    <message>
        <source>Registers</source>
        <translation>寄存器</translation>
    </message>
    <message>
        <source>Spills</source>
        <translation>溢出</translation>
    </message>
    <message>
        <source>Shared</source>
        <translation>共享内存</translation>
    </message>
    <message>
        <source>Blocks/SM</source>
        <translation>线程块/SM</translation>
    </message>
    <message>
        <source>Waves</source>
        <translation>波数</translation>
    </message>
    <message>
        <source>Conflicts</source>
        <translation>冲突</translation>
    </message>
    <message>
        <source>Notes</source>
        <translation>备注</translation>
    </message>
    <message>
        <source>the same code as %1</source>
        <translation>与 %1 的代码相同</translation>
    </message>
    <message>
        <source>Variants: %1.</source>
        <translation>变体：%1。</translation>
    </message>
    <message>
        <source>Compiled: %1.</source>
        <translation>已编译：%1。</translation>
    </message>
    <message>
        <source>Refused from the text: %1.</source>
        <translation>根据文本拒绝：%1。</translation>
    </message>
    <message>
        <source>Failed: %1.</source>
        <translation>失败：%1。</translation>
    </message>
    <message>
        <source>Cannot launch: %1.</source>
        <translation>无法启动：%1。</translation>
    </message>
    <message>
        <source>Waiting: %1.</source>
        <translation>等待中：%1。</translation>
    </message>
    <message>
        <source>Right: %1.</source>
        <translation>正确：%1。</translation>
    </message>
    <message>
        <source>Wrong: %1.</source>
        <translation>错误：%1。</translation>
    </message>
    <message>
        <source>Unknown: %1.</source>
        <translation>未知：%1。</translation>
    </message>
    <message>
        <source>Worth tuning: %1.</source>
        <translation>值得调优：%1。</translation>
    </message>
    <message>
        <source>not compiled</source>
        <translation>未编译</translation>
    </message>
    <message>
        <source>not known to be right</source>
        <translation>尚不确定是否正确</translation>
    </message>
    <message>
        <source>its hook has no name, so copy that by hand</source>
        <translation>它的钩子没有名字，请手动复制</translation>
    </message>
</context>
<context>
    <name>TargetParser</name>
    <message>
        <source>A target dict needs a kind, as in %1</source>
        <translation>目标字典需要 kind，如 %1</translation>
    </message>
    <message>
        <source>%1 is not an architecture of the %2 kind</source>
        <translation>%1 不是 %2 类的架构</translation>
    </message>
    <message>
        <source>Unknown target &apos;%1&apos;; the nearest is %2. Architectures: %3. GPUs: %4. Kinds: %5.</source>
        <translation>未知的目标“%1”；最接近的是 %2。架构：%3。GPU：%4。类别：%5。</translation>
    </message>
</context>
<context>
    <name>TextFile</name>
    <message>
        <source>Cannot read %1: %2</source>
        <translation>无法读取 %1：%2</translation>
    </message>
    <message>
        <source>it is a folder</source>
        <translation>它是文件夹</translation>
    </message>
    <message>
        <source>it is larger than %1 MiB</source>
        <translation>它大于 %1 MiB</translation>
    </message>
    <message>
        <source>it is not a text file</source>
        <translation>它不是文本文件</translation>
    </message>
    <message>
        <source>its coding line names an unknown encoding, %1</source>
        <translation>它的编码声明指定了未知的编码 %1</translation>
    </message>
    <message>
        <source>line %1 is not valid %2; save the file as UTF-8, or name its encoding in a first line such as &quot;# coding: gbk&quot;</source>
        <translation>第 %1 行不是有效的 %2；请把文件保存为 UTF-8，或在第一行声明编码，如“# coding: gbk”</translation>
    </message>
    <message>
        <source>Cannot save %1: %2</source>
        <translation>无法保存 %1：%2</translation>
    </message>
    <message>
        <source>line %1 has a character that %2 cannot hold; remove it, or change the coding line to utf-8</source>
        <translation>第 %1 行有 %2 无法表示的字符；请删除它，或把编码声明改为 utf-8</translation>
    </message>
    <message>
        <source>it is UTF-16, which neither Python nor nvcc reads; save it as UTF-8</source>
        <translation>它是 UTF-16 编码，Python 和 nvcc 都无法读取；请另存为 UTF-8</translation>
    </message>
</context>
<context>
    <name>TileChecks</name>
    <message>
        <source>This mean divides by %1, which counts %2 lanes of padding. Divide by the real size</source>
        <translation>这个均值除以 %1，其中包含 %2 个填充位置。请除以实际大小</translation>
    </message>
    <message>
        <source>anything</source>
        <translation>任意值</translation>
    </message>
    <message>
        <source>something other than 0 by now</source>
        <translation>已经不是 0 的值</translation>
    </message>
    <message>
        <source>%1 lanes of padding hold %2, and are added to this sum. Set them to 0 first, with where</source>
        <translation>%1 个填充位置的内容是 %2，它们被加进了这个和。请先用 where 把它们置为 0</translation>
    </message>
    <message>
        <source>%1 lanes of padding hold %2, which can win this maximum. Fill them with -inf</source>
        <translation>%1 个填充位置的内容是 %2，可能成为这个最大值。请用 -inf 填充</translation>
    </message>
    <message>
        <source>%1 lanes of padding hold %2, which can win this minimum. Fill them with +inf</source>
        <translation>%1 个填充位置的内容是 %2，可能成为这个最小值。请用 +inf 填充</translation>
    </message>
    <message>
        <source>the padding comes from this load</source>
        <translation>填充来自这次加载</translation>
    </message>
    <message>
        <source>This float32 dot runs as TF32, which keeps 10 of the 23 mantissa bits of its inputs. Pass input_precision=&quot;ieee&quot;, or &quot;tf32&quot; if you mean that</source>
        <translation>这个 float32 点积以 TF32 运行，只保留输入 23 位尾数中的 10 位。请传入 input_precision=&quot;ieee&quot;；若本意如此，则传入 &quot;tf32&quot;</translation>
    </message>
    <message>
        <source>This updates %1, and the autotuner launches the kernel many times, so the first call applies it again and again. Add %2=[&quot;%1&quot;] to the autotuner</source>
        <translation>这里更新了 %1，而自动调优器会多次启动内核，所以第一次调用会反复执行这次更新。请给自动调优器加上 %2=[&quot;%1&quot;]</translation>
    </message>
    <message>
        <source>the autotuner</source>
        <translation>自动调优器</translation>
    </message>
    <message>
        <source>%1 has the shape (%2) and the strides (%3), but no index here steps by %4. Pass its strides and use them, or pass %1.contiguous()</source>
        <translation>%1 的形状为 (%2)，步长为 (%3)，但这里没有以 %4 为步长的下标。请传入并使用它的步长，或者传入 %1.contiguous()</translation>
    </message>
</context>
<context>
    <name>TileLang</name>
    <message>
        <source>TIR</source>
        <translation>TIR</translation>
    </message>
    <message>
        <source>Lowered TIR</source>
        <translation>降级后的 TIR</translation>
    </message>
    <message>
        <source>Host C</source>
        <translation>主机端 C</translation>
    </message>
    <message>
        <source>PTX</source>
        <translation>PTX</translation>
    </message>
    <message>
        <source>SASS</source>
        <translation>SASS</translation>
    </message>
</context>
<context>
    <name>TileLangWarnings</name>
    <message>
        <source>TileLang has moved a barrier out of this condition, and warns that a race may remain. That is not always so: run the kernel to find out</source>
        <translation>TileLang 把一个屏障移到了这个条件之外，并警告可能仍有竞争。情况并非总是如此：请运行内核来确认</translation>
    </message>
    <message>
        <source>TileLang warns: %1</source>
        <translation>TileLang 警告：%1</translation>
    </message>
</context>
<context>
    <name>TileTracer</name>
    <message>
        <source>%1 is set here</source>
        <translation>%1 在这里设置</translation>
    </message>
    <message>
        <source>%1 (line %2)</source>
        <translation>%1（第 %2 行）</translation>
    </message>
    <message>
        <source>%1 is not a power of two, as each size of a tile must be. Use %2, %3.</source>
        <translation>%1 不是 2 的幂，而分块的每个尺寸都必须是。请使用 %2，%3。</translation>
    </message>
    <message>
        <source>The grid is %1, but must be a tuple of integers. Divide with // or cdiv.</source>
        <translation>网格是 %1，但它必须是整数元组。请用 // 或 cdiv 做除法。</translation>
    </message>
</context>
<context>
    <name>Timelines</name>
    <message>
        <source>All</source>
        <translation>全部</translation>
    </message>
    <message>
        <source>Producer</source>
        <translation>生产者</translation>
    </message>
    <message>
        <source>Consumer</source>
        <translation>消费者</translation>
    </message>
    <message>
        <source>Idle</source>
        <translation>空闲</translation>
    </message>
    <message>
        <source>%1, warp %2</source>
        <translation>%1，warp %2</translation>
    </message>
    <message>
        <source>%1, warps %2</source>
        <translation>%1，warp %2</translation>
    </message>
    <message>
        <source>other work</source>
        <translation>其他工作</translation>
    </message>
    <message>
        <source>tensor cores</source>
        <translation>张量核心</translation>
    </message>
    <message>
        <source>issuing loads</source>
        <translation>发出加载</translation>
    </message>
    <message>
        <source>issuing stores</source>
        <translation>发出存储</translation>
    </message>
    <message>
        <source>waiting in the pipeline</source>
        <translation>在流水线中等待</translation>
    </message>
    <message>
        <source>at a barrier</source>
        <translation>在屏障处</translation>
    </message>
    <message>
        <source>The shares are from clock stamps in %1 blocks.</source>
        <translation>占比来自 %1 个线程块中的时钟戳。</translation>
    </message>
    <message>
        <source>The stamps change the launch&apos;s time by %1.</source>
        <translation>时钟戳使启动的耗时变化了 %1。</translation>
    </message>
    <message>
        <source>Those blocks ran so long that only their first part was stamped.</source>
        <translation>这些线程块运行太久，只有开头部分记录了时钟戳。</translation>
    </message>
    <message>
        <source>The loads overlap the math: the warps that multiply wait for %1 of their time.</source>
        <translation>加载与运算重叠：执行乘法的 warp 有 %1 的时间在等待。</translation>
    </message>
    <message>
        <source>The loads hold up the math: the warps that multiply wait for %1 of their time.</source>
        <translation>加载拖慢了运算：执行乘法的 warp 有 %1 的时间在等待。</translation>
    </message>
    <message>
        <source>Block %1 takes %2 cycles:</source>
        <translation>线程块 %1 用时 %2 个周期：</translation>
    </message>
    <message>
        <source>The shares are from clock stamps in 1 block.</source>
        <translation>占比来自 1 个线程块中的时钟戳。</translation>
    </message>
</context>
<context>
    <name>Triton</name>
    <message>
        <source>and mask the indices with &lt; %1</source>
        <translation>并用 &lt; %1 作为下标的掩码</translation>
    </message>
    <message>
        <source>TTIR</source>
        <translation>TTIR</translation>
    </message>
    <message>
        <source>TTGIR</source>
        <translation>TTGIR</translation>
    </message>
    <message>
        <source>LLVM IR</source>
        <translation>LLVM IR</translation>
    </message>
</context>
<context>
    <name>TypecheckBlock</name>
    <message>
        <source>The block is never closed. End it with &lt;/typecheck&gt;</source>
        <translation>这个块没有闭合。请以 &lt;/typecheck&gt; 结束</translation>
    </message>
    <message>
        <source>The block needs one line for each parameter of %2 (%4), which is %3, but it has %1</source>
        <translation>%2 的每个参数（%4）在块中各占一行，应有 %3 行，实际有 %1 行</translation>
    </message>
    <message>
        <source>Write %1 as a number, or as MockTensor((128, 64), dtype=&quot;float16&quot;)</source>
        <translation>请把 %1 写成数字，或 MockTensor((128, 64), dtype=&quot;float16&quot;)</translation>
    </message>
    <message>
        <source>Unknown dtype &apos;%1&apos;; the nearest is %2. There are: %3</source>
        <translation>未知的数据类型“%1”；最接近的是 %2。可用的有：%3</translation>
    </message>
    <message>
        <source>Change to %1</source>
        <translation>改为 %1</translation>
    </message>
</context>
<context>
    <name>UnwrittenCheck</name>
    <message>
        <source>%1 (%2 %3, line %4) is read before anything writes it, so it holds garbage.</source>
        <translation>%1（%2 %3，第 %4 行）在写入之前就被读取，其中是垃圾值。</translation>
    </message>
    <message>
        <source>%1 is allocated here</source>
        <translation>%1 在这里分配</translation>
    </message>
    <message>
        <source>the first write comes only here</source>
        <translation>直到这里才第一次写入</translation>
    </message>
    <message>
        <source>Fill it first, with T.fill and an infinity.</source>
        <translation>请先用 T.fill 把它填为无穷大。</translation>
    </message>
    <message>
        <source>Add T.clear(%1) before it.</source>
        <translation>请在它之前加上 T.clear(%1)。</translation>
    </message>
    <message>
        <source>Add T.clear(%1) before the loop.</source>
        <translation>请在循环之前加上 T.clear(%1)。</translation>
    </message>
    <message>
        <source>%1 reads index %2 of axis %3, but only %4..%5 have been written, so it gets garbage.</source>
        <translation>%1 读取第 %3 轴的下标 %2，但只有 %4..%5 被写入过，所以读到的是垃圾值。</translation>
    </message>
    <message>
        <source>%1 is written here</source>
        <translation>%1 在这里写入</translation>
    </message>
</context>
<context>
    <name>Wait</name>
    <message>
        <source>waits at the cluster&apos;s barrier: %1 of %2 threads</source>
        <translation>在集群屏障处等待：%2 个线程中已到 %1 个</translation>
    </message>
    <message>
        <source>waits at barrier %3: %1 of %2 threads</source>
        <translation>在屏障 %3 处等待：%2 个线程中已到 %1 个</translation>
    </message>
    <message>
        <source>waits for other lanes of its warp</source>
        <translation>等待同一线程束的其他通道</translation>
    </message>
    <message>
        <source>goes round a loop that waits</source>
        <translation>在等待循环中空转</translation>
    </message>
    <message>
        <source>the mbarrier at byte %1</source>
        <translation>字节 %1 处的 mbarrier</translation>
    </message>
    <message>
        <source>waits at %1: %2 of %3 arrivals, %4 bytes to come</source>
        <translation>在 %1 处等待：%3 次到达中已有 %2 次，还差 %4 字节</translation>
    </message>
</context>
<context>
    <name>Wavefront</name>
    <message>
        <source>Change to %1</source>
        <translation>改为 %1</translation>
    </message>
    <message>
        <source>%1 is 32, but a wavefront has 64 lanes on this target.</source>
        <translation>%1 是 32，但在此目标上一个波前有 64 个通道。</translation>
    </message>
    <message>
        <source>%1 reaches %2 lanes, but its width of 32 keeps each half of the wavefront to itself.</source>
        <translation>%1 跨 %2 个通道，但宽度 32 使波前的两半互不相通。</translation>
    </message>
    <message>
        <source>These shuffles reach at most 16 lanes, so they combine 32 of the wavefront&apos;s 64. Go up to warpSize / 2, or give them a width of 32 if halves are meant.</source>
        <translation>这些 shuffle 最多跨 16 个通道，只能合并波前 64 个通道中的 32 个。请做到 warpSize / 2；若本意就是半个波前，请把宽度设为 32。</translation>
    </message>
    <message>
        <source>the shuffle has no narrower width</source>
        <translation>这个 shuffle 没有指定更窄的宽度</translation>
    </message>
    <message>
        <source>A ballot has 64 bits on this target, and %1, so lanes 32..63 are dropped. Use unsigned long long and __popcll.</source>
        <translation>在此目标上 ballot 有 64 位，而 %1，所以通道 32..63 被丢弃。请使用 unsigned long long 和 __popcll。</translation>
    </message>
    <message>
        <source>%1 holds 32</source>
        <translation>%1 只能容纳 32 位</translation>
    </message>
    <message>
        <source>%1 takes 32</source>
        <translation>%1 只接受 32 位</translation>
    </message>
    <message>
        <source>A ballot has 64 bits on this target, so when all lanes agree it is not 0xFFFFFFFF.</source>
        <translation>在此目标上 ballot 有 64 位，所有通道一致时它不等于 0xFFFFFFFF。</translation>
    </message>
    <message>
        <source>this mask has 32</source>
        <translation>这个掩码只有 32 位</translation>
    </message>
    <message>
        <source>This gives lanes 0..31 twice in each wavefront of 64, and the code around it works on whole wavefronts.</source>
        <translation>这会在每个 64 通道的波前中两次得到通道 0..31，而周围的代码是按整个波前工作的。</translation>
    </message>
    <message>
        <source>This counts groups of 32 threads, and the code around it works on wavefronts of 64.</source>
        <translation>这里按 32 个线程分组计数，而周围的代码是按 64 通道的波前工作的。</translation>
    </message>
    <message>
        <source>In HIP, %1 needs a 64-bit mask that names every active lane. 0xFFFFFFFF does not compile as 32 bits, and as 64 it leaves out lanes 32..63.</source>
        <translation>在 HIP 中，%1 需要一个包含所有活动通道的 64 位掩码。0xFFFFFFFF 作为 32 位无法编译，作为 64 位又漏掉了通道 32..63。</translation>
    </message>
</context>
<context>
    <name>tilescope::ArgumentField</name>
    <message>
        <source>Go back to the value that was found</source>
        <translation>恢复为找到的值</translation>
    </message>
    <message>
        <source>not valid Python</source>
        <translation>不是有效的 Python</translation>
    </message>
</context>
<context>
    <name>tilescope::ArgumentsPane</name>
    <message>
        <source>yours</source>
        <translation>自定</translation>
    </message>
    <message>
        <source>directive</source>
        <translation>指示</translation>
    </message>
    <message>
        <source>dry run</source>
        <translation>试运行</translation>
    </message>
    <message>
        <source>call</source>
        <translation>调用</translation>
    </message>
    <message>
        <source>autotune</source>
        <translation>自动调优</translation>
    </message>
    <message>
        <source>default</source>
        <translation>默认</translation>
    </message>
    <message>
        <source>Dry run</source>
        <translation>试运行</translation>
    </message>
    <message>
        <source>Line %1</source>
        <translation>第 %1 行</translation>
    </message>
    <message>
        <source>This kernel takes no compile-time arguments</source>
        <translation>这个内核没有编译期参数</translation>
    </message>
    <message>
        <source>No kernel is selected</source>
        <translation>未选择内核</translation>
    </message>
    <message>
        <source>needed</source>
        <translation>必填</translation>
    </message>
    <message>
        <source>unset</source>
        <translation>未设置</translation>
    </message>
    <message>
        <source>tensor</source>
        <translation>张量</translation>
    </message>
    <message>
        <source>Set by you. Clear it to go back to the file&apos;s value</source>
        <translation>由你设置。清空即可恢复为文件中的值</translation>
    </message>
    <message>
        <source>They are set in the kernel&apos;s own file</source>
        <translation>请在内核自己的文件中设置它们</translation>
    </message>
    <message>
        <source>Calls found</source>
        <translation>找到的调用</translation>
    </message>
    <message>
        <source>As code</source>
        <translation>显示为代码</translation>
    </message>
    <message>
        <source>Edit dtypes, flags and tensors as Python expressions</source>
        <translation>以 Python 表达式编辑数据类型、开关和张量</translation>
    </message>
    <message>
        <source>Arguments</source>
        <translation>参数</translation>
    </message>
    <message>
        <source>You gave another kernel %1</source>
        <translation>你为另一个内核设置了 %1</translation>
    </message>
    <message>
        <source>Use</source>
        <translation>采用</translation>
    </message>
</context>
<context>
    <name>tilescope::BlockView</name>
    <message>
        <source>Warps and threads of a block</source>
        <translation>线程块中的线程束和线程</translation>
    </message>
    <message>
        <source>producers</source>
        <translation>生产者</translation>
    </message>
    <message>
        <source>consumers</source>
        <translation>消费者</translation>
    </message>
    <message>
        <source>others</source>
        <translation>其他</translation>
    </message>
    <message>
        <source>threads</source>
        <translation>线程</translation>
    </message>
    <message>
        <source>Thread (%1, %2, %3): lane %4 of warp %5</source>
        <translation>线程 (%1, %2, %3)：线程束 %5 的通道 %4</translation>
    </message>
    <message>
        <source>It has exited</source>
        <translation>它已退出</translation>
    </message>
    <message>
        <source>It stands on line %1</source>
        <translation>它停在第 %1 行</translation>
    </message>
    <message>
        <source>One of the %1</source>
        <translation>属于%1</translation>
    </message>
    <message>
        <source>Lines that not every warp runs: %1</source>
        <translation>并非每个线程束都执行的行：%1</translation>
    </message>
    <message>
        <source>Idle: another warp of its group issues the loads</source>
        <translation>空闲：加载由同组的另一个线程束发出</translation>
    </message>
    <message>
        <source>exited</source>
        <translation>已退出</translation>
    </message>
    <message>
        <source>no line</source>
        <translation>无对应行</translation>
    </message>
    <message>
        <source>line %1</source>
        <translation>第 %1 行</translation>
    </message>
    <message>
        <source>w%1</source>
        <translation>w%1</translation>
    </message>
</context>
<context>
    <name>tilescope::BreakpointMargin</name>
    <message>
        <source>Breakpoint on line %1</source>
        <translation>第 %1 行的断点</translation>
    </message>
    <message>
        <source>Stop only for, as in: block (1,2) thread 128 if k == 3</source>
        <translation>仅在满足条件时停止，如：block (1,2) thread 128 if k == 3</translation>
    </message>
</context>
<context>
    <name>tilescope::BrowserPane</name>
    <message>
        <source>Files</source>
        <translation>文件</translation>
    </message>
    <message>
        <source>Outline</source>
        <translation>大纲</translation>
    </message>
</context>
<context>
    <name>tilescope::BudgetPane</name>
    <message>
        <source>Launch on line %1</source>
        <translation>第 %1 行的启动</translation>
    </message>
    <message>
        <source>registers</source>
        <translation>寄存器</translation>
    </message>
    <message>
        <source>Open a file with a kernel to see its budget</source>
        <translation>打开含有内核的文件即可查看资源预算</translation>
    </message>
    <message>
        <source>This target has no limits that Tilescope knows</source>
        <translation>Tilescope 不了解此目标的资源上限</translation>
    </message>
</context>
<context>
    <name>tilescope::CallSearch</name>
    <message>
        <source>the project</source>
        <translation>项目</translation>
    </message>
    <message>
        <source>No test or script of the project leads to it.</source>
        <translation>项目中没有测试或脚本会调用到它。</translation>
    </message>
    <message>
        <source>Dry runs of %1 did not call it.</source>
        <translation>%1 的试运行没有调用它。</translation>
    </message>
    <message>
        <source>%1 could not be run.</source>
        <translation>无法运行 %1。</translation>
    </message>
</context>
<context>
    <name>tilescope::ComparePane</name>
    <message>
        <source>Baseline</source>
        <translation>基线</translation>
    </message>
    <message>
        <source>Now</source>
        <translation>当前</translation>
    </message>
    <message>
        <source>Line</source>
        <translation>行</translation>
    </message>
    <message>
        <source>Statement</source>
        <translation>语句</translation>
    </message>
    <message>
        <source>Instructions</source>
        <translation>指令</translation>
    </message>
    <message>
        <source>Pin This Instead</source>
        <translation>改用当前结果</translation>
    </message>
    <message>
        <source>Unpin</source>
        <translation>取消固定</translation>
    </message>
    <message>
        <source>Select a kernel to compare with the baseline</source>
        <translation>选择一个内核与基线比较</translation>
    </message>
    <message>
        <source>The baseline will be pinned when a compile has ended</source>
        <translation>编译结束后将固定基线</translation>
    </message>
    <message>
        <source>Pin a result as the baseline, then edit the kernel or change an argument or the target to see what that changed</source>
        <translation>把一个结果固定为基线，然后修改内核、参数或目标，即可看到带来的变化</translation>
    </message>
    <message>
        <source>Pin as Baseline</source>
        <translation>固定为基线</translation>
    </message>
    <message>
        <source>This is the baseline</source>
        <translation>这就是基线</translation>
    </message>
    <message>
        <source>Changed since the baseline: %1</source>
        <translation>相对基线的改动：%1</translation>
    </message>
    <message>
        <source>%1 (compiling)</source>
        <translation>%1（正在编译）</translation>
    </message>
    <message>
        <source>was %1</source>
        <translation>原为 %1</translation>
    </message>
    <message>
        <source>From %1 to %2 instructions: %3</source>
        <translation>指令从 %1 条变为 %2 条：%3</translation>
    </message>
    <message>
        <source>Diff</source>
        <translation>差异</translation>
    </message>
    <message>
        <source>Show how the listing has changed, in place of the statements</source>
        <translation>显示生成代码的变化，而不是各条语句</translation>
    </message>
</context>
<context>
    <name>tilescope::CursorLink</name>
    <message>
        <source>Line %1, column %2</source>
        <translation>第 %1 行，第 %2 列</translation>
    </message>
</context>
<context>
    <name>tilescope::DebugCommands</name>
    <message>
        <source>&amp;Start or Continue</source>
        <translation>启动或继续(&amp;S)</translation>
    </message>
    <message>
        <source>&amp;Pause</source>
        <translation>暂停(&amp;P)</translation>
    </message>
    <message>
        <source>Step by Python &amp;Line</source>
        <translation>按 Python 行单步(&amp;L)</translation>
    </message>
    <message>
        <source>Step by &amp;CUDA Line</source>
        <translation>按 CUDA 行单步(&amp;C)</translation>
    </message>
    <message>
        <source>Step by &amp;Instruction</source>
        <translation>按指令单步(&amp;I)</translation>
    </message>
    <message>
        <source>Step &amp;Out</source>
        <translation>跳出(&amp;O)</translation>
    </message>
    <message>
        <source>&amp;Restart</source>
        <translation>重新启动(&amp;R)</translation>
    </message>
    <message>
        <source>S&amp;top</source>
        <translation>停止(&amp;T)</translation>
    </message>
    <message>
        <source>&amp;Attach to Process...</source>
        <translation>附加到进程(&amp;A)…</translation>
    </message>
    <message>
        <source>Toggle &amp;Breakpoint</source>
        <translation>切换断点(&amp;B)</translation>
    </message>
    <message>
        <source>Breakpoint C&amp;ondition...</source>
        <translation>断点条件(&amp;N)…</translation>
    </message>
    <message>
        <source>S&amp;ettings...</source>
        <translation>设置(&amp;E)…</translation>
    </message>
    <message>
        <source>Debugger</source>
        <translation>调试器</translation>
    </message>
    <message>
        <source>Running Code</source>
        <translation>运行中的代码</translation>
    </message>
    <message>
        <source>Live Tile</source>
        <translation>实时分块</translation>
    </message>
    <message>
        <source>Debugging runs the file&apos;s code, so its folder must be trusted first.</source>
        <translation>调试会运行文件中的代码，所以必须先信任它所在的文件夹。</translation>
    </message>
    <message>
        <source>Open the script to debug.</source>
        <translation>请打开要调试的脚本。</translation>
    </message>
    <message>
        <source>Attach to Process</source>
        <translation>附加到进程</translation>
    </message>
    <message>
        <source>Its number</source>
        <translation>进程号</translation>
    </message>
    <message>
        <source>Breakpoint on line %1: %2</source>
        <translation>第 %1 行的断点：%2</translation>
    </message>
    <message>
        <source>Step Bac&amp;k by Python Line</source>
        <translation>按 Python 行后退(&amp;K)</translation>
    </message>
    <message>
        <source>Step Back by CU&amp;DA Line</source>
        <translation>按 CUDA 行后退(&amp;D)</translation>
    </message>
    <message>
        <source>Step Back by I&amp;nstruction</source>
        <translation>按指令后退(&amp;N)</translation>
    </message>
    <message>
        <source>Continue Back&amp;wards</source>
        <translation>反向继续(&amp;W)</translation>
    </message>
    <message>
        <source>Wrong Elements</source>
        <translation>错误元素</translation>
    </message>
    <message>
        <source>Debug T&amp;his Test</source>
        <translation>调试此测试(&amp;H)</translation>
    </message>
    <message>
        <source>Put the cursor in a test first: a function whose name begins with test.</source>
        <translation>请先把光标放在测试中，即名称以 test 开头的函数。</translation>
    </message>
</context>
<context>
    <name>tilescope::DebugDialog</name>
    <message>
        <source>Debugging %1</source>
        <translation>调试 %1</translation>
    </message>
    <message>
        <source>Script or executable</source>
        <translation>脚本或可执行文件</translation>
    </message>
    <message>
        <source>This file</source>
        <translation>本文件</translation>
    </message>
    <message>
        <source>Arguments</source>
        <translation>参数</translation>
    </message>
    <message>
        <source>Environment</source>
        <translation>环境变量</translation>
    </message>
    <message>
        <source>NAME=VALUE, divided by spaces</source>
        <translation>名称=值，以空格分隔</translation>
    </message>
    <message>
        <source>Working folder</source>
        <translation>工作文件夹</translation>
    </message>
    <message>
        <source>The script&apos;s</source>
        <translation>脚本所在的文件夹</translation>
    </message>
    <message>
        <source>Stop as each of the script&apos;s kernels first starts</source>
        <translation>脚本的每个内核首次启动时停止</translation>
    </message>
    <message>
        <source>Hybrid: also stop in host Python (needs debugpy) and in C++</source>
        <translation>混合调试：也可停在主机端 Python（需要 debugpy）和 C++ 中</translation>
    </message>
    <message>
        <source>Stop in C++ functions</source>
        <translation>在这些 C++ 函数中停止</translation>
    </message>
    <message>
        <source>Such as tvm::arith::Analyzer::Simplify</source>
        <translation>如 tvm::arith::Analyzer::Simplify</translation>
    </message>
    <message>
        <source>More libraries to read</source>
        <translation>还要读取符号的库</translation>
    </message>
    <message>
        <source>Parts of their names; TVM&apos;s are always read</source>
        <translation>库名的一部分；TVM 的库总会读取</translation>
    </message>
    <message>
        <source>cuda-gdb, for all files</source>
        <translation>cuda-gdb（所有文件）</translation>
    </message>
    <message>
        <source>None was found</source>
        <translation>未找到</translation>
    </message>
    <message>
        <source>Debug folder, for all files</source>
        <translation>调试文件夹（所有文件）</translation>
    </message>
    <message>
        <source>The GPU if there is one, or else the simulator</source>
        <translation>有 GPU 则用 GPU，否则用模拟器</translation>
    </message>
    <message>
        <source>The simulator</source>
        <translation>模拟器</translation>
    </message>
    <message>
        <source>The GPU, with cuda-gdb</source>
        <translation>GPU，使用 cuda-gdb</translation>
    </message>
    <message>
        <source>Debug on</source>
        <translation>调试位置</translation>
    </message>
    <message>
        <source>Full debugging: slower, with variables and tiles</source>
        <translation>完整调试：较慢，有变量和分块</translation>
    </message>
</context>
<context>
    <name>tilescope::DebugPane</name>
    <message>
        <source>Variables</source>
        <translation>变量</translation>
    </message>
    <message>
        <source>Threads</source>
        <translation>线程</translation>
    </message>
    <message>
        <source>Registers</source>
        <translation>寄存器</translation>
    </message>
    <message>
        <source>Memory</source>
        <translation>内存</translation>
    </message>
    <message>
        <source>Console</source>
        <translation>控制台</translation>
    </message>
    <message>
        <source>A gdb command, or at a stop in Python a statement</source>
        <translation>gdb 命令；停在 Python 中时为 Python 语句</translation>
    </message>
    <message>
        <source>Output</source>
        <translation>输出</translation>
    </message>
    <message>
        <source>Input for the script</source>
        <translation>脚本的输入</translation>
    </message>
    <message>
        <source>Stopped</source>
        <translation>已停止</translation>
    </message>
    <message>
        <source>The program exited with status %1</source>
        <translation>程序已退出，状态为 %1</translation>
    </message>
    <message>
        <source>Click a line number for a breakpoint, and press F5</source>
        <translation>单击行号设置断点，然后按 F5</translation>
    </message>
    <message>
        <source>Running...</source>
        <translation>正在运行…</translation>
    </message>
    <message>
        <source>; block %1, thread %2</source>
        <translation>；线程块 %1，线程 %2</translation>
    </message>
    <message>
        <source>An expression, or a command: try help</source>
        <translation>表达式或命令：试试 help</translation>
    </message>
    <message>
        <source>Running on the simulator...</source>
        <translation>正在模拟器上运行…</translation>
    </message>
</context>
<context>
    <name>tilescope::DebugpyEngine</name>
    <message>
        <source>The program is stopped in Python, which has none of these</source>
        <translation>程序停在 Python 中，那里没有这些内容</translation>
    </message>
    <message>
        <source>Breakpoints in host Python need debugpy: %1 -m pip install debugpy. %2</source>
        <translation>主机端 Python 的断点需要 debugpy：%1 -m pip install debugpy。%2</translation>
    </message>
    <message>
        <source>debugpy refused</source>
        <translation>debugpy 拒绝了请求</translation>
    </message>
</context>
<context>
    <name>tilescope::DiffView</name>
    <message>
        <source>The %1 is the same.</source>
        <translation>%1 没有变化。</translation>
    </message>
    <message>
        <source>There is no %1 for the present version yet.</source>
        <translation>当前版本还没有 %1。</translation>
    </message>
    <message>
        <source>The baseline has no %1.</source>
        <translation>基线没有 %1。</translation>
    </message>
</context>
<context>
    <name>tilescope::Doctor</name>
    <message>
        <source>none found; none is needed, and the default target is %1</source>
        <translation>未找到；不需要 GPU，默认目标为 %1</translation>
    </message>
    <message>
        <source>Window</source>
        <translation>窗口</translation>
    </message>
    <message>
        <source>not built; the commands work without it</source>
        <translation>未构建；命令行不依赖它</translation>
    </message>
    <message>
        <source>Confinement</source>
        <translation>隔离</translation>
    </message>
    <message>
        <source>compiles and dry runs write only to scratch space, and have no network</source>
        <translation>编译和试运行只能写入临时空间，且不能访问网络</translation>
    </message>
    <message>
        <source>this kernel has no Landlock, so only Python&apos;s own writes and connections are refused, and scripts are dry-run only when asked</source>
        <translation>此 Linux 内核没有 Landlock，只能拒绝 Python 自身的写入和连接，脚本仅在要求时才试运行</translation>
    </message>
    <message>
        <source>Settings</source>
        <translation>设置</translation>
    </message>
    <message>
        <source>Cache</source>
        <translation>缓存</translation>
    </message>
    <message>
        <source>Host</source>
        <translation>主机</translation>
    </message>
    <message>
        <source>Copies</source>
        <translation>副本</translation>
    </message>
    <message>
        <source>not found; only debugging on a GPU needs it</source>
        <translation>未找到；只有在 GPU 上调试才需要它</translation>
    </message>
    <message>
        <source>not found; a profile on a GPU then uses clock stamps</source>
        <translation>未找到；在 GPU 上剖析时将改用时钟戳</translation>
    </message>
    <message>
        <source>not found; only --sanitize needs it</source>
        <translation>未找到；只有 --sanitize 需要它</translation>
    </message>
</context>
<context>
    <name>tilescope::DocumentPage</name>
    <message>
        <source>The file is no longer on disk. Saving brings it back.</source>
        <translation>文件已不在磁盘上。保存即可恢复。</translation>
    </message>
    <message>
        <source>Another program has changed this file, and you have unsaved changes.</source>
        <translation>另一个程序修改了此文件，而你有未保存的更改。</translation>
    </message>
    <message>
        <source>Reload</source>
        <translation>重新加载</translation>
    </message>
    <message>
        <source>Keep Mine</source>
        <translation>保留我的版本</translation>
    </message>
    <message>
        <source>Compiling runs this file&apos;s Python code, and may use a .venv beside it. Do you trust %1?</source>
        <translation>编译会运行此文件的 Python 代码，还可能使用它旁边的 .venv。是否信任 %1？</translation>
    </message>
    <message>
        <source>Trust Folder</source>
        <translation>信任文件夹</translation>
    </message>
    <message>
        <source>Not Now</source>
        <translation>暂不</translation>
    </message>
    <message>
        <source>Unsaved text would not survive a crash. %1</source>
        <translation>如果程序崩溃，未保存的文本将无法恢复。%1</translation>
    </message>
</context>
<context>
    <name>tilescope::DocumentTabs</name>
    <message>
        <source>Close</source>
        <translation>关闭</translation>
    </message>
    <message>
        <source>Not saved</source>
        <translation>未保存</translation>
    </message>
    <message>
        <source>Your text is still here, and the file on disk is as it was.</source>
        <translation>你的文本仍在这里，磁盘上的文件也保持原样。</translation>
    </message>
    <message>
        <source>Another program has changed %1 since you opened it. Replace its version with yours?</source>
        <translation>%1 在你打开之后被另一个程序修改过。要用你的版本替换它吗？</translation>
    </message>
    <message>
        <source>Changed on disk</source>
        <translation>磁盘上的文件已更改</translation>
    </message>
    <message>
        <source>Save As</source>
        <translation>另存为</translation>
    </message>
    <message>
        <source>%1 is open in another tab. Close that one first.</source>
        <translation>%1 已在另一个标签页中打开。请先关闭它。</translation>
    </message>
    <message>
        <source>Unsaved changes</source>
        <translation>未保存的更改</translation>
    </message>
    <message>
        <source>Save the changes to %1?</source>
        <translation>要保存对 %1 的更改吗？</translation>
    </message>
</context>
<context>
    <name>tilescope::DryRunDialog</name>
    <message>
        <source>Dry Run</source>
        <translation>试运行</translation>
    </message>
    <message>
        <source>Run</source>
        <translation>运行</translation>
    </message>
    <message>
        <source>Script or test</source>
        <translation>脚本或测试</translation>
    </message>
    <message>
        <source>Its arguments</source>
        <translation>它的参数</translation>
    </message>
    <message>
        <source>A dry run starts a script or tests with stand-ins for the GPU, and records the arguments of each kernel that they call.</source>
        <translation>试运行用替身代替 GPU 来运行脚本或测试，并记录它们调用的每个内核的参数。</translation>
    </message>
    <message>
        <source>A script, a folder or pattern of tests, or FILE::NAME for one test</source>
        <translation>脚本、测试文件夹或通配模式，或用 FILE::NAME 指定一个测试</translation>
    </message>
    <message>
        <source>Browse...</source>
        <translation>浏览…</translation>
    </message>
    <message>
        <source>Python (*.py)</source>
        <translation>Python (*.py)</translation>
    </message>
    <message>
        <source>pytest will run it</source>
        <translation>将由 pytest 运行</translation>
    </message>
    <message>
        <source>Python will run it as a script</source>
        <translation>将由 Python 作为脚本运行</translation>
    </message>
    <message>
        <source>Suggestions</source>
        <translation>建议</translation>
    </message>
    <message>
        <source>Name a script or a test, by its path from %1</source>
        <translation>请输入脚本或测试的路径，从 %1 算起</translation>
    </message>
    <message>
        <source>There is no %1</source>
        <translation>%1 不存在</translation>
    </message>
    <message>
        <source>%1 is no Python file</source>
        <translation>%1 不是 Python 文件</translation>
    </message>
</context>
<context>
    <name>tilescope::EditorCommands</name>
    <message>
        <source>&amp;Undo</source>
        <translation>撤销(&amp;U)</translation>
    </message>
    <message>
        <source>&amp;Redo</source>
        <translation>重做(&amp;R)</translation>
    </message>
    <message>
        <source>Cu&amp;t</source>
        <translation>剪切(&amp;T)</translation>
    </message>
    <message>
        <source>&amp;Copy</source>
        <translation>复制(&amp;C)</translation>
    </message>
    <message>
        <source>&amp;Paste</source>
        <translation>粘贴(&amp;P)</translation>
    </message>
    <message>
        <source>&amp;Find</source>
        <translation>查找(&amp;F)</translation>
    </message>
    <message>
        <source>Find &amp;Next</source>
        <translation>查找下一个(&amp;N)</translation>
    </message>
    <message>
        <source>Find Pre&amp;vious</source>
        <translation>查找上一个(&amp;V)</translation>
    </message>
    <message>
        <source>R&amp;eplace</source>
        <translation>替换(&amp;E)</translation>
    </message>
    <message>
        <source>C&amp;omplete</source>
        <translation>补全(&amp;O)</translation>
    </message>
    <message>
        <source>Toggle Co&amp;mment</source>
        <translation>切换注释(&amp;M)</translation>
    </message>
    <message>
        <source>&amp;Theme</source>
        <translation>主题(&amp;T)</translation>
    </message>
    <message>
        <source>As the &amp;Desktop</source>
        <translation>跟随桌面(&amp;D)</translation>
    </message>
    <message>
        <source>&amp;Light</source>
        <translation>浅色(&amp;L)</translation>
    </message>
    <message>
        <source>Dar&amp;k</source>
        <translation>深色(&amp;K)</translation>
    </message>
    <message>
        <source>Zoom &amp;In</source>
        <translation>放大(&amp;I)</translation>
    </message>
    <message>
        <source>Zoom &amp;Out</source>
        <translation>缩小(&amp;O)</translation>
    </message>
    <message>
        <source>Show &amp;Signature</source>
        <translation>显示签名(&amp;S)</translation>
    </message>
    <message>
        <source>&amp;Quick Fix...</source>
        <translation>快速修复(&amp;Q)…</translation>
    </message>
    <message>
        <source>Ren&amp;ame...</source>
        <translation>重命名(&amp;A)…</translation>
    </message>
    <message>
        <source>Format &amp;with ruff</source>
        <translation>用 ruff 格式化(&amp;W)</translation>
    </message>
    <message>
        <source>Move Lines Up</source>
        <translation>上移行</translation>
    </message>
    <message>
        <source>Move Lines Down</source>
        <translation>下移行</translation>
    </message>
    <message>
        <source>&amp;Duplicate Lines</source>
        <translation>复制行(&amp;D)</translation>
    </message>
    <message>
        <source>Add a Cursor Above</source>
        <translation>在上方添加光标</translation>
    </message>
    <message>
        <source>Add a Cursor Below</source>
        <translation>在下方添加光标</translation>
    </message>
    <message>
        <source>Select the Ne&amp;xt Occurrence</source>
        <translation>选择下一处相同内容(&amp;X)</translation>
    </message>
    <message>
        <source>The text has changed meanwhile, so nothing was renamed.</source>
        <translation>文本在此期间已改变，未做重命名。</translation>
    </message>
    <message>
        <source>Only Python files are formatted.</source>
        <translation>只能格式化 Python 文件。</translation>
    </message>
    <message>
        <source>The text has changed meanwhile, so it was not formatted.</source>
        <translation>文本在此期间已改变，未做格式化。</translation>
    </message>
    <message>
        <source>&amp;Listing</source>
        <translation>生成代码的种类(&amp;L)</translation>
    </message>
    <message>
        <source>Reset the &amp;Zoom</source>
        <translation>重置缩放(&amp;Z)</translation>
    </message>
    <message>
        <source>Delete Lines</source>
        <translation>删除行</translation>
    </message>
</context>
<context>
    <name>tilescope::Engine</name>
    <message>
        <source>The launcher&apos;s report of a compile could not be read, so that kernel has no breakpoints</source>
        <translation>无法读取启动器的编译报告，所以那个内核没有断点</translation>
    </message>
    <message>
        <source>The program is not stopped in a kernel</source>
        <translation>程序没有停在内核中</translation>
    </message>
</context>
<context>
    <name>tilescope::FileCommands</name>
    <message>
        <source>Open</source>
        <translation>打开</translation>
    </message>
    <message>
        <source>Kernels (*.py %1);;All files (*)</source>
        <translation>内核 (*.py %1);;所有文件 (*)</translation>
    </message>
    <message>
        <source>Open Folder</source>
        <translation>打开文件夹</translation>
    </message>
    <message>
        <source>&amp;New File...</source>
        <translation>新建文件(&amp;N)…</translation>
    </message>
    <message>
        <source>&amp;Open...</source>
        <translation>打开(&amp;O)…</translation>
    </message>
    <message>
        <source>Open &amp;Folder...</source>
        <translation>打开文件夹(&amp;F)…</translation>
    </message>
    <message>
        <source>&amp;Save</source>
        <translation>保存(&amp;S)</translation>
    </message>
    <message>
        <source>Save &amp;As...</source>
        <translation>另存为(&amp;A)…</translation>
    </message>
    <message>
        <source>&amp;Close</source>
        <translation>关闭(&amp;C)</translation>
    </message>
    <message>
        <source>Se&amp;ttings...</source>
        <translation>设置(&amp;T)…</translation>
    </message>
    <message>
        <source>&amp;Quit</source>
        <translation>退出(&amp;Q)</translation>
    </message>
    <message>
        <source>Unsaved changes were recovered: %1. Save to keep them, or undo.</source>
        <translation>已恢复未保存的更改：%1。保存即可保留，也可以撤销。</translation>
    </message>
    <message>
        <source>New File</source>
        <translation>新建文件</translation>
    </message>
    <message>
        <source>Python (*.py)</source>
        <translation>Python (*.py)</translation>
    </message>
    <message>
        <source>Open &amp;Recent</source>
        <translation>最近打开(&amp;R)</translation>
    </message>
    <message>
        <source>Open a file or a folder first: a host is chosen for a project.</source>
        <translation>请先打开文件或文件夹：主机是按项目选择的。</translation>
    </message>
</context>
<context>
    <name>tilescope::FindBar</name>
    <message>
        <source>Find</source>
        <translation>查找</translation>
    </message>
    <message>
        <source>Replace with</source>
        <translation>替换为</translation>
    </message>
    <message>
        <source>Match case</source>
        <translation>区分大小写</translation>
    </message>
    <message>
        <source>Regular expression</source>
        <translation>正则表达式</translation>
    </message>
    <message>
        <source>Previous match</source>
        <translation>上一个匹配项</translation>
    </message>
    <message>
        <source>Next match</source>
        <translation>下一个匹配项</translation>
    </message>
    <message>
        <source>Replace</source>
        <translation>替换</translation>
    </message>
    <message>
        <source>All</source>
        <translation>全部</translation>
    </message>
    <message>
        <source>Replace all</source>
        <translation>全部替换</translation>
    </message>
    <message>
        <source>Close</source>
        <translation>关闭</translation>
    </message>
    <message>
        <source>%1 found</source>
        <translation>找到 %1 处</translation>
    </message>
</context>
<context>
    <name>tilescope::FootprintView</name>
    <message>
        <source>What the block reads and writes</source>
        <translation>线程块读写的范围</translation>
    </message>
    <message>
        <source>writes %1</source>
        <translation>写 %1</translation>
    </message>
    <message>
        <source>reads %1</source>
        <translation>读 %1</translation>
    </message>
    <message>
        <source>untouched</source>
        <translation>未访问</translation>
    </message>
    <message>
        <source>reads</source>
        <translation>读</translation>
    </message>
    <message>
        <source>writes</source>
        <translation>写</translation>
    </message>
    <message>
        <source>reads and writes</source>
        <translation>读写</translation>
    </message>
    <message>
        <source>%1 at most</source>
        <translation>至多 %1</translation>
    </message>
    <message>
        <source>%1 regions</source>
        <translation>%1 个区域</translation>
    </message>
    <message>
        <source>and %1 more</source>
        <translation>另有 %1 个</translation>
    </message>
    <message>
        <source>This is an upper bound: an index or a condition is known only when the kernel runs</source>
        <translation>这是上界：有下标或条件要到内核运行时才能确定</translation>
    </message>
    <message>
        <source>This is an upper bound: the elements are too scattered to keep</source>
        <translation>这是上界：元素过于分散，无法逐一记录</translation>
    </message>
</context>
<context>
    <name>tilescope::Gdb</name>
    <message>
        <source>The debugger has ended</source>
        <translation>调试器已结束</translation>
    </message>
</context>
<context>
    <name>tilescope::GdbEngine</name>
    <message>
        <source>tvm_dump and TVM&apos;s variables need a debugger that has Python: %1</source>
        <translation>tvm_dump 和 TVM 变量需要支持 Python 的调试器：%1</translation>
    </message>
    <message>
        <source>No breakpoint at %1: %2</source>
        <translation>无法在 %1 设置断点：%2</translation>
    </message>
    <message>
        <source>The program was ended by %1</source>
        <translation>程序被 %1 终止</translation>
    </message>
    <message>
        <source>The thread that was being stepped has ended, so the program runs on</source>
        <translation>正在单步执行的线程已结束，程序将继续运行</translation>
    </message>
    <message>
        <source>On this processor, this gdb would damage the program by calling into it, so TVM&apos;s dumps, Python&apos;s frames in C++ and calls in watches are off. Use gdb 14 or later.</source>
        <translation>在此处理器上，该 gdb 调用程序中的函数会破坏程序状态，因此已停用 TVM 对象的打印、C++ 中的 Python 栈帧以及监视中的函数调用。请使用 gdb 14 或更高版本。</translation>
    </message>
    <message>
        <source>Thread %1 of block %2 is not on the GPU now</source>
        <translation>线程块 %2 的线程 %1 目前不在 GPU 上</translation>
    </message>
</context>
<context>
    <name>tilescope::GridView</name>
    <message>
        <source>Launch grid</source>
        <translation>启动网格</translation>
    </message>
    <message>
        <source>Block (%1, %2, %3)</source>
        <translation>线程块 (%1, %2, %3)</translation>
    </message>
    <message>
        <source>Scroll to zoom, drag to pan, double-click to fit</source>
        <translation>滚动缩放，拖动平移，双击适应窗口</translation>
    </message>
</context>
<context>
    <name>tilescope::HelpCommands</name>
    <message>
        <source>Open Folder...</source>
        <translation>打开文件夹…</translation>
    </message>
    <message>
        <source>Open File...</source>
        <translation>打开文件…</translation>
    </message>
    <message>
        <source>Ten-Minute Tutorial</source>
        <translation>十分钟教程</translation>
    </message>
    <message>
        <source>&amp;Manual, or This Line&apos;s Problem</source>
        <translation>手册，或本行问题的说明(&amp;M)</translation>
    </message>
    <message>
        <source>&amp;Tutorial</source>
        <translation>教程(&amp;T)</translation>
    </message>
    <message>
        <source>&amp;Keys</source>
        <translation>快捷键(&amp;K)</translation>
    </message>
    <message>
        <source>&amp;Diagnostics</source>
        <translation>诊断(&amp;D)</translation>
    </message>
    <message>
        <source>&amp;Glossary</source>
        <translation>术语表(&amp;G)</translation>
    </message>
    <message>
        <source>&amp;Examples</source>
        <translation>示例(&amp;E)</translation>
    </message>
    <message>
        <source>&amp;About Tilescope</source>
        <translation>关于 Tilescope(&amp;A)</translation>
    </message>
    <message>
        <source>About Tilescope</source>
        <translation>关于 Tilescope</translation>
    </message>
    <message>
        <source>Tilescope %1 shows what the compiler makes of each line of a GPU tile kernel.</source>
        <translation>Tilescope %1 展示 GPU 分块内核的每一行被编译成了什么。</translation>
    </message>
    <message>
        <source>Nothing has been opened yet</source>
        <translation>还没有打开过任何内容</translation>
    </message>
    <message>
        <source>Not examined, since --static runs nothing</source>
        <translation>未检查，因为 --static 不运行任何程序</translation>
    </message>
    <message>
        <source>Looking for compilers...</source>
        <translation>正在查找编译器…</translation>
    </message>
</context>
<context>
    <name>tilescope::Host</name>
    <message>
        <source>Cannot start %1: %2</source>
        <translation>无法启动 %1：%2</translation>
    </message>
    <message>
        <source>%1 was killed by signal %2</source>
        <translation>%1 被信号 %2 终止</translation>
    </message>
    <message>
        <source>%1 exited with status %2</source>
        <translation>%1 已退出，状态为 %2</translation>
    </message>
    <message>
        <source>%1 has %2 to send, and the limit is %3. Name in .gitignore what the host does not need; the largest file is %4.</source>
        <translation>%1 有 %2 需要发送，而上限是 %3。请在 .gitignore 中列出主机不需要的内容；最大的文件是 %4。</translation>
    </message>
    <message>
        <source>git must say which files of %1 to send. %2</source>
        <translation>需要由 git 列出 %1 中要发送的文件。%2</translation>
    </message>
    <message>
        <source>The link to %1 has been closed.</source>
        <translation>与 %1 的连接已关闭。</translation>
    </message>
    <message>
        <source>Cannot write %1: %2</source>
        <translation>无法写入 %1：%2</translation>
    </message>
    <message>
        <source>%1 (%2) cannot load the simulator, which was built for this machine (%3): %4. Simulate here, or use a Tilescope that was built on a system like that one.</source>
        <translation>%1（%2）无法加载为本机（%3）构建的模拟器：%4。请在本机模拟，或使用在同类系统上构建的 Tilescope。</translation>
    </message>
</context>
<context>
    <name>tilescope::HostPicker</name>
    <message>
        <source>connecting...</source>
        <translation>正在连接...</translation>
    </message>
    <message>
        <source>no GPU</source>
        <translation>无 GPU</translation>
    </message>
    <message>
        <source>failed</source>
        <translation>失败</translation>
    </message>
    <message>
        <source>not connected</source>
        <translation>未连接</translation>
    </message>
    <message>
        <source>&amp;Host</source>
        <translation>主机(&amp;H)</translation>
    </message>
    <message>
        <source>This machine</source>
        <translation>本机</translation>
    </message>
    <message>
        <source>Where kernels are compiled, run and debugged. Click to choose another host</source>
        <translation>编译、运行和调试内核的位置。点击可选择其他主机</translation>
    </message>
    <message>
        <source>It is used once the folder is trusted.</source>
        <translation>信任该文件夹后才会使用它。</translation>
    </message>
    <message>
        <source>Connect Again</source>
        <translation>重新连接</translation>
    </message>
    <message>
        <source>Use This Machine</source>
        <translation>使用本机</translation>
    </message>
    <message>
        <source>Connect by SSH...</source>
        <translation>通过 SSH 连接...</translation>
    </message>
    <message>
        <source>Edit Your Hosts</source>
        <translation>编辑你的主机</translation>
    </message>
    <message>
        <source>Connect by SSH</source>
        <translation>通过 SSH 连接</translation>
    </message>
    <message>
        <source>[USER@]NAME, as you would give it to ssh</source>
        <translation>[USER@]NAME，与传给 ssh 的写法相同</translation>
    </message>
</context>
<context>
    <name>tilescope::InterpreterPicker</name>
    <message>
        <source>P&amp;ython</source>
        <translation>Python 解释器(&amp;Y)</translation>
    </message>
    <message>
        <source>Kernels are compiled by %1. Click to choose another Python</source>
        <translation>内核由 %1 编译。点击可选择其他 Python</translation>
    </message>
    <message>
        <source>Find It Automatically</source>
        <translation>自动查找</translation>
    </message>
    <message>
        <source>Browse...</source>
        <translation>浏览…</translation>
    </message>
    <message>
        <source>Python interpreter</source>
        <translation>Python 解释器</translation>
    </message>
</context>
<context>
    <name>tilescope::KernelBar</name>
    <message>
        <source>Kernel</source>
        <translation>内核</translation>
    </message>
    <message>
        <source>As the file says</source>
        <translation>按文件所写</translation>
    </message>
    <message>
        <source>Target</source>
        <translation>目标</translation>
    </message>
    <message>
        <source>assumed: no GPU here</source>
        <translation>假定：本机没有 GPU</translation>
    </message>
    <message>
        <source>Dry run</source>
        <translation>试运行</translation>
    </message>
    <message>
        <source>Compiled earlier</source>
        <translation>此前已编译</translation>
    </message>
    <message>
        <source>Compiled</source>
        <translation>已编译</translation>
    </message>
    <message>
        <source>Compiled in %1 s</source>
        <translation>编译用时 %1 秒</translation>
    </message>
    <message>
        <source>Cancelled</source>
        <translation>已取消</translation>
    </message>
    <message>
        <source>Partly compiled</source>
        <translation>部分编译</translation>
    </message>
    <message>
        <source>Not compiled</source>
        <translation>未编译</translation>
    </message>
    <message>
        <source>%1, in %2</source>
        <translation>%1，位于 %2</translation>
    </message>
</context>
<context>
    <name>tilescope::KernelCommands</name>
    <message>
        <source>Compile &amp;Again</source>
        <translation>重新编译(&amp;A)</translation>
    </message>
    <message>
        <source>&amp;Cancel</source>
        <translation>取消(&amp;C)</translation>
    </message>
    <message>
        <source>&amp;Dry Run...</source>
        <translation>试运行(&amp;D)…</translation>
    </message>
    <message>
        <source>&amp;Write Arguments as Directive</source>
        <translation>把参数写为指示(&amp;W)</translation>
    </message>
    <message>
        <source>&amp;Forget Dry Runs</source>
        <translation>清除试运行记录(&amp;F)</translation>
    </message>
    <message>
        <source>Pin as &amp;Baseline</source>
        <translation>固定为基线(&amp;B)</translation>
    </message>
    <message>
        <source>&amp;Next Code from This Line</source>
        <translation>本行的下一段代码(&amp;N)</translation>
    </message>
    <message>
        <source>&amp;Previous Code from This Line</source>
        <translation>本行的上一段代码(&amp;P)</translation>
    </message>
    <message>
        <source>&amp;Trust This Folder</source>
        <translation>信任此文件夹(&amp;T)</translation>
    </message>
    <message>
        <source>Only Python files have dry runs.</source>
        <translation>只有 Python 文件可以试运行。</translation>
    </message>
    <message>
        <source>A dry run runs the file&apos;s code, so its folder must be trusted first.</source>
        <translation>试运行会运行文件中的代码，所以必须先信任它所在的文件夹。</translation>
    </message>
    <message>
        <source>Write as Directive</source>
        <translation>写为指示</translation>
    </message>
    <message>
        <source>Details</source>
        <translation>详情</translation>
    </message>
    <message>
        <source>There is nothing to write: all of this kernel&apos;s arguments come from the file already.</source>
        <translation>没有可写的内容：这个内核的所有参数都已来自文件。</translation>
    </message>
    <message>
        <source>Trust Folder</source>
        <translation>信任文件夹</translation>
    </message>
    <message>
        <source>Dry Run...</source>
        <translation>试运行…</translation>
    </message>
    <message>
        <source>Compile Again</source>
        <translation>重新编译</translation>
    </message>
    <message>
        <source>Settings...</source>
        <translation>设置…</translation>
    </message>
    <message>
        <source>The text has changed, so the fix was not applied. Choose it again.</source>
        <translation>文本已更改，因此未应用修复。请重新选择。</translation>
    </message>
    <message>
        <source>(%1 yours)</source>
        <translation>（%1 个自定义）</translation>
    </message>
    <message>
        <source>A dry run runs the file&apos;s code, which --static forbids.</source>
        <translation>试运行会运行文件中的代码，而 --static 禁止这样做。</translation>
    </message>
    <message>
        <source>Type Values</source>
        <translation>输入参数值</translation>
    </message>
    <message>
        <source>Show Problems</source>
        <translation>显示问题</translation>
    </message>
</context>
<context>
    <name>tilescope::KernelsModel</name>
    <message>
        <source>failed</source>
        <translation>失败</translation>
    </message>
    <message>
        <source>not compiled</source>
        <translation>未编译</translation>
    </message>
    <message>
        <source>compiling</source>
        <translation>编译中</translation>
    </message>
    <message>
        <source>waiting</source>
        <translation>等待中</translation>
    </message>
    <message>
        <source>compiled</source>
        <translation>已编译</translation>
    </message>
    <message>
        <source>1 error</source>
        <translation>1 个错误</translation>
    </message>
    <message>
        <source>%1 errors</source>
        <translation>%1 个错误</translation>
    </message>
    <message>
        <source>1 warning</source>
        <translation>1 个警告</translation>
    </message>
    <message>
        <source>%1 warnings</source>
        <translation>%1 个警告</translation>
    </message>
    <message>
        <source>none</source>
        <translation>无</translation>
    </message>
    <message>
        <source>Kernel</source>
        <translation>内核</translation>
    </message>
    <message>
        <source>File</source>
        <translation>文件</translation>
    </message>
    <message>
        <source>State</source>
        <translation>状态</translation>
    </message>
    <message>
        <source>Registers</source>
        <translation>寄存器</translation>
    </message>
    <message>
        <source>Spills</source>
        <translation>溢出</translation>
    </message>
    <message>
        <source>Shared</source>
        <translation>共享内存</translation>
    </message>
    <message>
        <source>Problems</source>
        <translation>问题</translation>
    </message>
    <message>
        <source>%1 of %2 kernels compiled</source>
        <translation>%2 个内核中已编译 %1 个</translation>
    </message>
    <message>
        <source>%1, %2 to go</source>
        <translation>%1，还剩 %2 个</translation>
    </message>
</context>
<context>
    <name>tilescope::KernelsPane</name>
    <message>
        <source>Filter by name, file or state</source>
        <translation>按名称、文件或状态筛选</translation>
    </message>
    <message>
        <source>Reading the project...</source>
        <translation>正在读取项目…</translation>
    </message>
    <message>
        <source>Open a folder to list its kernels</source>
        <translation>打开文件夹以列出其中的内核</translation>
    </message>
    <message>
        <source>No kernel in %1</source>
        <translation>%1 中没有内核</translation>
    </message>
</context>
<context>
    <name>tilescope::LaunchPane</name>
    <message>
        <source>Memory of block</source>
        <translation>内存访问：线程块</translation>
    </message>
    <message>
        <source>Launch on line %1</source>
        <translation>第 %1 行的启动</translation>
    </message>
    <message>
        <source>Open a file with a kernel to see its launch</source>
        <translation>打开含有内核的文件即可查看它的启动</translation>
    </message>
    <message>
        <source>This kernel launches nothing</source>
        <translation>这个内核没有任何启动</translation>
    </message>
    <message>
        <source>%1 (out of date)</source>
        <translation>%1（已过期）</translation>
    </message>
    <message>
        <source>A corner of the grid: its size is not fixed</source>
        <translation>网格的一角：它的大小不固定</translation>
    </message>
    <message>
        <source>%1 of %2 resident</source>
        <translation>驻留 %1 / %2</translation>
    </message>
    <message>
        <source>Block: %1 warps</source>
        <translation>线程块：%1 个线程束</translation>
    </message>
    <message>
        <source>The kernel names no global tensor</source>
        <translation>内核没有用到全局张量</translation>
    </message>
    <message>
        <source>%1 is not one of the script&apos;s own kernels</source>
        <translation>%1 不是脚本自己的内核</translation>
    </message>
    <message>
        <source>The last profile did not follow this block. To see it, name it in the Run pane&apos;s blocks, and profile again</source>
        <translation>上次性能分析没有跟踪这个线程块。要查看它，请在“运行”窗格中指定该线程块，再分析一次</translation>
    </message>
    <message>
        <source>Profile the file on the simulator to see what a block reads and writes</source>
        <translation>在模拟器上分析此文件，即可看到线程块的读写范围</translation>
    </message>
    <message>
        <source>1 block</source>
        <translation>1 块</translation>
    </message>
    <message>
        <source>%1 blocks</source>
        <translation>%1 块</translation>
    </message>
    <message>
        <source>Grid as run: %1</source>
        <translation>运行时的网格：%1</translation>
    </message>
    <message>
        <source>Grid: %1</source>
        <translation>网格：%1</translation>
    </message>
    <message>
        <source>Block: 1 warp</source>
        <translation>线程块：1 个线程束</translation>
    </message>
</context>
<context>
    <name>tilescope::LayoutPane</name>
    <message>
        <source>Buffer or loop</source>
        <translation>缓冲区或循环</translation>
    </message>
    <message>
        <source>Colour by</source>
        <translation>着色依据</translation>
    </message>
    <message>
        <source>%1 (out of date)</source>
        <translation>%1（已过期）</translation>
    </message>
    <message>
        <source>Open a file with a kernel to see its layouts</source>
        <translation>打开含有内核的文件即可查看它的布局</translation>
    </message>
    <message>
        <source>Its size or its layout is not fixed, or it has over %1 elements</source>
        <translation>它的大小或布局不固定，或元素超过 %1 个</translation>
    </message>
    <message>
        <source>The compiler tells of no layout in this kernel</source>
        <translation>编译器没有给出这个内核的任何布局</translation>
    </message>
    <message>
        <source>by warp</source>
        <translation>按线程束</translation>
    </message>
    <message>
        <source>by thread</source>
        <translation>按线程</translation>
    </message>
    <message>
        <source>by register</source>
        <translation>按寄存器</translation>
    </message>
    <message>
        <source>by bank</source>
        <translation>按 bank</translation>
    </message>
    <message>
        <source>by offset</source>
        <translation>按偏移</translation>
    </message>
    <message>
        <source>Held: %1</source>
        <translation>现有：%1</translation>
    </message>
    <message>
        <source>Needed: %1</source>
        <translation>需要：%1</translation>
    </message>
    <message>
        <source>The bright elements are needed on another thread than has them.</source>
        <translation>需要高亮元素的线程并不是持有它们的线程。</translation>
    </message>
</context>
<context>
    <name>tilescope::Link</name>
    <message>
        <source>Name another with `python` in its settings, or with --python.</source>
        <translation>请用其设置中的 `python` 或 --python 指定另一个。</translation>
    </message>
    <message>
        <source>The command of %1 makes a terminal, which changes what passes through it. Take out -t or --pty.</source>
        <translation>%1 的命令会创建终端，而终端会改动经过它的数据。请去掉 -t 或 --pty。</translation>
    </message>
    <message>
        <source>%1 has no Python at %2. %3</source>
        <translation>%1 在 %2 处没有 Python。%3</translation>
    </message>
    <message>
        <source>On %1, %2 is Python %3, and 3.9 or later is needed. %4</source>
        <translation>%1 上的 %2 是 Python %3，而需要 3.9 或更高版本。%4</translation>
    </message>
    <message>
        <source>No private folder can be made on %1: %2. Free some space, or set XDG_CACHE_HOME there.</source>
        <translation>无法在 %1 上创建私有文件夹：%2。请释放一些空间，或在那里设置 XDG_CACHE_HOME。</translation>
    </message>
    <message>
        <source>nothing came from it for %1 s</source>
        <translation>已有 %1 秒没有收到任何数据</translation>
    </message>
    <message>
        <source>The link to %1 was lost (%2). Its processes there are being ended, and your text is untouched. To connect again, repeat the command, save, or compile again.</source>
        <translation>与 %1 的连接已断开（%2）。那里的进程正在结束，你的文本未受影响。要重新连接，请重复该命令、保存或重新编译。</translation>
    </message>
    <message>
        <source>%1 does not work on %2 (%3).</source>
        <translation>%1 在 %2 上无法运行（%3）。</translation>
    </message>
    <message>
        <source>The command of %1 ended without reading its input. It must pass that on, as docker exec does with -i.</source>
        <translation>%1 的命令未读取输入就结束了。它必须转发输入，就像带 -i 的 docker exec 那样。</translation>
    </message>
    <message>
        <source>Cannot reach %1 (%2). Try `%3 true` in a terminal: it must work without asking anything.</source>
        <translation>无法连接 %1（%2）。请在终端中试运行 `%3 true`：它必须无需任何询问即可成功。</translation>
    </message>
</context>
<context>
    <name>tilescope::ListingPane</name>
    <message>
        <source>out of date</source>
        <translation>已过期</translation>
    </message>
    <message>
        <source>Previous code from the selected line</source>
        <translation>所选行的上一段代码</translation>
    </message>
    <message>
        <source>Next code from the selected line</source>
        <translation>所选行的下一段代码</translation>
    </message>
    <message>
        <source>Find in the listing</source>
        <translation>在生成的代码中查找</translation>
    </message>
    <message>
        <source>Open a file with a kernel to see the code that it becomes</source>
        <translation>打开含有内核的文件即可查看它生成的代码</translation>
    </message>
    <message>
        <source>Whole kernel: %1 %2 instructions</source>
        <translation>整个内核：%1 条 %2 指令</translation>
    </message>
    <message>
        <source>Line %1: %2 of %3 %4 instructions</source>
        <translation>第 %1 行：%3 条 %4 指令中的 %2 条</translation>
    </message>
    <message>
        <source>%1 (out of date)</source>
        <translation>%1（已过期）</translation>
    </message>
    <message>
        <source>The problem on line %1 stops the compile (%2)</source>
        <translation>第 %1 行的问题使编译中止（%2）</translation>
    </message>
</context>
<context>
    <name>tilescope::ListingView</name>
    <message>
        <source>line %1</source>
        <translation>第 %1 行</translation>
    </message>
    <message>
        <source>From %1</source>
        <translation>来自 %1</translation>
    </message>
    <message>
        <source>, into the macro at </source>
        <translation>，进入宏 </translation>
    </message>
</context>
<context>
    <name>tilescope::Locator</name>
    <message>
        <source>A file, a kernel or a function.  @ in this file   : line   &gt; command</source>
        <translation>文件、内核或函数。  @ 本文件   : 行号   &gt; 命令</translation>
    </message>
    <message>
        <source>Type the number of a line</source>
        <translation>请输入行号</translation>
    </message>
    <message>
        <source>Reading the project...</source>
        <translation>正在读取项目…</translation>
    </message>
    <message>
        <source>Nothing has such a name</source>
        <translation>没有匹配的名称</translation>
    </message>
</context>
<context>
    <name>tilescope::MainWindow</name>
    <message>
        <source>%1 - Tilescope</source>
        <translation>%1 - Tilescope</translation>
    </message>
    <message>
        <source>Tilescope</source>
        <translation>Tilescope</translation>
    </message>
    <message>
        <source>&amp;File</source>
        <translation>文件(&amp;F)</translation>
    </message>
    <message>
        <source>&amp;Edit</source>
        <translation>编辑(&amp;E)</translation>
    </message>
    <message>
        <source>&amp;Kernel</source>
        <translation>内核(&amp;K)</translation>
    </message>
    <message>
        <source>&amp;Debug</source>
        <translation>调试(&amp;D)</translation>
    </message>
    <message>
        <source>&amp;View</source>
        <translation>视图(&amp;V)</translation>
    </message>
    <message>
        <source>&amp;Help</source>
        <translation>帮助(&amp;H)</translation>
    </message>
    <message>
        <source>&amp;Go</source>
        <translation>转到(&amp;G)</translation>
    </message>
</context>
<context>
    <name>tilescope::ManualWindow</name>
    <message>
        <source>Tilescope Manual</source>
        <translation>Tilescope 手册</translation>
    </message>
    <message>
        <source>Find on this page</source>
        <translation>在本页中查找</translation>
    </message>
</context>
<context>
    <name>tilescope::MemoryView</name>
    <message>
        <source>global</source>
        <translation>全局</translation>
    </message>
    <message>
        <source>shared</source>
        <translation>共享</translation>
    </message>
    <message>
        <source>local</source>
        <translation>局部</translation>
    </message>
    <message>
        <source>An address, a pointer or an array</source>
        <translation>地址、指针或数组</translation>
    </message>
    <message>
        <source>bytes</source>
        <translation>字节</translation>
    </message>
</context>
<context>
    <name>tilescope::MessageBar</name>
    <message>
        <source>Dismiss</source>
        <translation>关闭提示</translation>
    </message>
</context>
<context>
    <name>tilescope::Mirror</name>
    <message>
        <source>A file could not be copied to %1: %2. The copies are in %3; free some space, or set XDG_CACHE_HOME there.</source>
        <translation>有文件无法复制到 %1：%2。副本位于 %3；请释放一些空间，或在那里设置 XDG_CACHE_HOME。</translation>
    </message>
</context>
<context>
    <name>tilescope::MismatchPane</name>
    <message>
        <source>Debug the First Block</source>
        <translation>调试第一个线程块</translation>
    </message>
    <message>
        <source>Block</source>
        <translation>线程块</translation>
    </message>
    <message>
        <source>Wrote at</source>
        <translation>写入位置</translation>
    </message>
    <message>
        <source>Wrong</source>
        <translation>错误数</translation>
    </message>
    <message>
        <source>Double-click a block to debug it</source>
        <translation>双击线程块即可调试</translation>
    </message>
    <message>
        <source>When torch.testing.assert_close fails on the simulator, the wrong elements are shown here</source>
        <translation>torch.testing.assert_close 在模拟器上失败时，错误的元素会显示在这里</translation>
    </message>
    <message>
        <source>From row %1, column %2: %3 x %4 elements.</source>
        <translation>从第 %1 行、第 %2 列起：%3 x %4 个元素。</translation>
    </message>
    <message>
        <source>None is wrong.</source>
        <translation>没有错误。</translation>
    </message>
    <message>
        <source>All are wrong.</source>
        <translation>全部错误。</translation>
    </message>
    <message>
        <source>Some are wrong.</source>
        <translation>部分错误。</translation>
    </message>
</context>
<context>
    <name>tilescope::MixBar</name>
    <message>
        <source>Each is counted once, however often it runs.</source>
        <translation>每条指令只计一次，无论执行多少遍。</translation>
    </message>
</context>
<context>
    <name>tilescope::Navigation</name>
    <message>
        <source>&amp;File, Kernel or Symbol...</source>
        <translation>文件、内核或符号(&amp;F)…</translation>
    </message>
    <message>
        <source>&amp;Symbol in This File...</source>
        <translation>本文件中的符号(&amp;S)…</translation>
    </message>
    <message>
        <source>&amp;Line...</source>
        <translation>行(&amp;L)…</translation>
    </message>
    <message>
        <source>Any &amp;Command...</source>
        <translation>任意命令(&amp;C)…</translation>
    </message>
    <message>
        <source>Go to &amp;Definition</source>
        <translation>转到定义(&amp;D)</translation>
    </message>
    <message>
        <source>&amp;Back</source>
        <translation>后退(&amp;B)</translation>
    </message>
    <message>
        <source>F&amp;orward</source>
        <translation>前进(&amp;O)</translation>
    </message>
    <message>
        <source>&amp;Next Problem</source>
        <translation>下一个问题(&amp;N)</translation>
    </message>
    <message>
        <source>&amp;Previous Problem</source>
        <translation>上一个问题(&amp;P)</translation>
    </message>
    <message>
        <source>Next &amp;Tab</source>
        <translation>下一个标签页(&amp;T)</translation>
    </message>
    <message>
        <source>Previous T&amp;ab</source>
        <translation>上一个标签页(&amp;A)</translation>
    </message>
    <message>
        <source>Only the installed compiler knows where %1 is, and it is asked once the folder is trusted.</source>
        <translation>只有已安装的编译器知道 %1 在哪里，信任文件夹之后才会向它查询。</translation>
    </message>
</context>
<context>
    <name>tilescope::Panes</name>
    <message>
        <source>Files</source>
        <translation>文件</translation>
    </message>
    <message>
        <source>Arguments</source>
        <translation>参数</translation>
    </message>
    <message>
        <source>Generated Code</source>
        <translation>生成的代码</translation>
    </message>
    <message>
        <source>Problems</source>
        <translation>问题</translation>
    </message>
    <message>
        <source>Kernels</source>
        <translation>内核</translation>
    </message>
    <message>
        <source>Search</source>
        <translation>搜索</translation>
    </message>
    <message>
        <source>Launch</source>
        <translation>启动</translation>
    </message>
    <message>
        <source>Budget</source>
        <translation>预算</translation>
    </message>
    <message>
        <source>Compare</source>
        <translation>比较</translation>
    </message>
    <message>
        <source>Layout</source>
        <translation>布局</translation>
    </message>
    <message>
        <source>Layout for &amp;Reading</source>
        <translation>阅读时的窗格排列(&amp;R)</translation>
    </message>
    <message>
        <source>Layout for R&amp;unning</source>
        <translation>运行时的窗格排列(&amp;U)</translation>
    </message>
    <message>
        <source>Layout for &amp;Debugging</source>
        <translation>调试时的窗格排列(&amp;D)</translation>
    </message>
    <message>
        <source>Close the &amp;Bottom Panes</source>
        <translation>关闭底部窗格(&amp;B)</translation>
    </message>
</context>
<context>
    <name>tilescope::ProbePool</name>
    <message>
        <source>No result after %1 s</source>
        <translation>%1 秒后仍无结果</translation>
    </message>
</context>
<context>
    <name>tilescope::ProbeProcess</name>
    <message>
        <source>Cannot start %1: name a Python that has the kernel compiler, with --python or in the settings</source>
        <translation>无法启动 %1：请用 --python 或在设置中指定装有内核编译器的 Python</translation>
    </message>
    <message>
        <source>A compile needs a temporary folder, and none can be made in %1: %2. Set TMPDIR to another</source>
        <translation>编译需要临时文件夹，但无法在 %1 中创建：%2。请将 TMPDIR 设为其他位置</translation>
    </message>
    <message>
        <source>%1 exited with status %2 before it had imported the compiler: name a Python that works, with --python or in the settings</source>
        <translation>%1 在导入编译器之前就以状态 %2 退出：请用 --python 或在设置中指定一个可用的 Python</translation>
    </message>
</context>
<context>
    <name>tilescope::ProblemsModel</name>
    <message>
        <source>Line %1: %2</source>
        <translation>第 %1 行：%2</translation>
    </message>
</context>
<context>
    <name>tilescope::ProblemsPane</name>
    <message>
        <source>No file is open</source>
        <translation>没有打开的文件</translation>
    </message>
    <message>
        <source>No problems</source>
        <translation>没有问题</translation>
    </message>
    <message>
        <source>No problems so far</source>
        <translation>目前没有问题</translation>
    </message>
    <message>
        <source>Layouts</source>
        <translation>布局</translation>
    </message>
    <message>
        <source>Details</source>
        <translation>详情</translation>
    </message>
    <message>
        <source>What the compiler said</source>
        <translation>编译器的原始信息</translation>
    </message>
    <message>
        <source>This file</source>
        <translation>本文件</translation>
    </message>
    <message>
        <source>Whole project</source>
        <translation>整个项目</translation>
    </message>
    <message>
        <source>Whose problems to show</source>
        <translation>显示问题的范围</translation>
    </message>
    <message>
        <source>No problems in the kernels that have been compiled</source>
        <translation>已编译的内核没有问题</translation>
    </message>
    <message>
        <source>No problems in the text. Not every kernel has been compiled</source>
        <translation>文本中没有问题。并非所有内核都已编译</translation>
    </message>
    <message>
        <source>Explain</source>
        <translation>说明</translation>
    </message>
</context>
<context>
    <name>tilescope::ProjectCommands</name>
    <message>
        <source>Find &amp;References</source>
        <translation>查找引用(&amp;R)</translation>
    </message>
    <message>
        <source>Search &amp;in Files...</source>
        <translation>在文件中搜索(&amp;I)…</translation>
    </message>
    <message>
        <source>Put the cursor on a name to find its references.</source>
        <translation>请把光标放在名称上以查找其引用。</translation>
    </message>
    <message>
        <source>References to %1</source>
        <translation>%1 的引用</translation>
    </message>
    <message>
        <source>Open a folder to search it</source>
        <translation>打开文件夹以在其中搜索</translation>
    </message>
    <message>
        <source>Searching...</source>
        <translation>正在搜索…</translation>
    </message>
    <message>
        <source>They are compiled once you trust %1</source>
        <translation>信任 %1 之后才会编译它们</translation>
    </message>
    <message>
        <source>Trust Folder</source>
        <translation>信任文件夹</translation>
    </message>
</context>
<context>
    <name>tilescope::ReferenceBar</name>
    <message>
        <source>At 0, 0</source>
        <translation>位于 0, 0</translation>
    </message>
    <message>
        <source>Where the tile begins in a reference that is larger</source>
        <translation>分块在更大的参考数组中的起点</translation>
    </message>
    <message>
        <source>Tolerance</source>
        <translation>容差</translation>
    </message>
    <message>
        <source>Relative and absolute at once</source>
        <translation>同时用作相对容差和绝对容差</translation>
    </message>
    <message>
        <source>Stop comparing</source>
        <translation>停止比较</translation>
    </message>
</context>
<context>
    <name>tilescope::RemoteHost</name>
    <message>
        <source>The link to %1 has been closed.</source>
        <translation>与 %1 的连接已关闭。</translation>
    </message>
</context>
<context>
    <name>tilescope::Run</name>
    <message>
        <source>Cannot make a temporary folder: %1</source>
        <translation>无法创建临时文件夹：%1</translation>
    </message>
</context>
<context>
    <name>tilescope::RunCommands</name>
    <message>
        <source>Run on the Si&amp;mulator</source>
        <translation>在模拟器上运行(&amp;M)</translation>
    </message>
    <message>
        <source>Run the Tests That Reach This &amp;Kernel</source>
        <translation>运行用到此内核的测试(&amp;K)</translation>
    </message>
    <message>
        <source>Stop the R&amp;un</source>
        <translation>停止运行(&amp;U)</translation>
    </message>
    <message>
        <source>Run</source>
        <translation>运行</translation>
    </message>
    <message>
        <source>Tests</source>
        <translation>测试</translation>
    </message>
    <message>
        <source>Stop</source>
        <translation>停止</translation>
    </message>
    <message>
        <source>A run starts the file&apos;s code, so its folder must be trusted first.</source>
        <translation>运行会执行文件中的代码，所以必须先信任它所在的文件夹。</translation>
    </message>
    <message>
        <source>This file has no kernel to find tests for.</source>
        <translation>这个文件里没有可以查找测试的内核。</translation>
    </message>
    <message>
        <source>No test of this project is known to reach %1.</source>
        <translation>没有发现本项目中有测试用到 %1。</translation>
    </message>
    <message>
        <source>&apos;%1&apos; is not a list of blocks such as 0,4-7</source>
        <translation>“%1”不是 0,4-7 这样的线程块列表</translation>
    </message>
    <message>
        <source>passed</source>
        <translation>通过</translation>
    </message>
    <message>
        <source>failed</source>
        <translation>失败</translation>
    </message>
    <message>
        <source>Pro&amp;file on the Simulator</source>
        <translation>在模拟器上分析性能(&amp;F)</translation>
    </message>
    <message>
        <source>Profile</source>
        <translation>分析</translation>
    </message>
    <message>
        <source>GPU</source>
        <translation>GPU</translation>
    </message>
    <message>
        <source>On the &amp;GPU</source>
        <translation>在 GPU 上(&amp;G)</translation>
    </message>
    <message>
        <source>&amp;Run on the GPU</source>
        <translation>在 GPU 上运行(&amp;R)</translation>
    </message>
    <message>
        <source>&amp;Benchmark the Kernel</source>
        <translation>为内核计时(&amp;B)</translation>
    </message>
    <message>
        <source>&amp;Compare Its Time with the Baseline&apos;s</source>
        <translation>与基线比较耗时(&amp;C)</translation>
    </message>
    <message>
        <source>&amp;Profile on the GPU</source>
        <translation>在 GPU 上分析性能(&amp;P)</translation>
    </message>
    <message>
        <source>Draw a &amp;Timeline from Clock Stamps</source>
        <translation>用时钟戳绘制时间线(&amp;T)</translation>
    </message>
    <message>
        <source>Check with compute-&amp;sanitizer</source>
        <translation>用 compute-sanitizer 检查(&amp;S)</translation>
    </message>
    <message>
        <source>&amp;Import a Report of Nsight Compute...</source>
        <translation>导入 Nsight Compute 的报告(&amp;I)...</translation>
    </message>
    <message>
        <source>%1, on the GPU</source>
        <translation>%1，在 GPU 上</translation>
    </message>
    <message>
        <source>There is no baseline. Pin one with Ctrl+Alt+P, and then change the text.</source>
        <translation>没有基线。请用 Ctrl+Alt+P 固定一个，然后修改文本。</translation>
    </message>
    <message>
        <source>The baseline is of another file, %1.</source>
        <translation>基线属于另一个文件：%1。</translation>
    </message>
    <message>
        <source>Import a Report of Nsight Compute</source>
        <translation>导入 Nsight Compute 的报告</translation>
    </message>
    <message>
        <source>Reports (*.ncu-rep *.csv);;All files (*)</source>
        <translation>报告 (*.ncu-rep *.csv);;所有文件 (*)</translation>
    </message>
</context>
<context>
    <name>tilescope::RunPane</name>
    <message>
        <source>All blocks</source>
        <translation>全部线程块</translation>
    </message>
    <message>
        <source>Run the file on the simulator, with no GPU, to find races, hangs and bad addresses.</source>
        <translation>不用 GPU，在模拟器上运行文件，以发现数据竞争、死锁和非法地址。</translation>
    </message>
    <message>
        <source>Running. Launches so far: %1</source>
        <translation>正在运行。已启动：%1 次</translation>
    </message>
    <message>
        <source>%1. Use smaller sizes, or choose a few blocks</source>
        <translation>%1。请使用更小的尺寸，或者只选几个线程块</translation>
    </message>
    <message>
        <source>No heat bar</source>
        <translation>不显示热度条</translation>
    </message>
    <message>
        <source>What the heat bar beside the code shows</source>
        <translation>代码旁的热度条所显示的内容</translation>
    </message>
    <message>
        <source>The blocks of each launch to simulate, such as 0,4-7. A run of only some is never a pass</source>
        <translation>每次启动要模拟的线程块，例如 0,4-7。只运行一部分绝不算通过</translation>
    </message>
    <message>
        <source>The kernel whose timeline is shown</source>
        <translation>显示其时间线的内核</translation>
    </message>
    <message>
        <source>Running</source>
        <translation>正在运行</translation>
    </message>
</context>
<context>
    <name>tilescope::RunningCodePane</name>
    <message>
        <source>The CUDA of a debugged script appears here once it has compiled a kernel</source>
        <translation>被调试的脚本编译出内核后，它的 CUDA 会显示在这里</translation>
    </message>
</context>
<context>
    <name>tilescope::SearchPane</name>
    <message>
        <source>Match case</source>
        <translation>区分大小写</translation>
    </message>
    <message>
        <source>Whole words</source>
        <translation>全字匹配</translation>
    </message>
    <message>
        <source>Regular expression</source>
        <translation>正则表达式</translation>
    </message>
    <message>
        <source>Text to find in the project, then Enter</source>
        <translation>输入要在项目中查找的文本，然后按回车</translation>
    </message>
    <message>
        <source>This is no regular expression: %1</source>
        <translation>这不是正则表达式：%1</translation>
    </message>
    <message>
        <source>%1   (by name only)</source>
        <translation>%1   （仅名称相同）</translation>
    </message>
    <message>
        <source>%1: no match</source>
        <translation>%1：没有匹配</translation>
    </message>
    <message>
        <source>%1: the first %2 matches</source>
        <translation>%1：前 %2 处匹配</translation>
    </message>
    <message>
        <source>%1: %2 found</source>
        <translation>%1：找到 %2 处</translation>
    </message>
</context>
<context>
    <name>tilescope::Session</name>
    <message>
        <source>The program is not stopped</source>
        <translation>程序没有停下</translation>
    </message>
    <message>
        <source>Nothing is being debugged</source>
        <translation>没有正在调试的程序</translation>
    </message>
    <message>
        <source>Cannot make a temporary folder: %1</source>
        <translation>无法创建临时文件夹：%1</translation>
    </message>
    <message>
        <source>A hybrid run needs gdb, so it cannot be on the simulator.</source>
        <translation>混合运行需要 gdb，所以不能在模拟器上进行。</translation>
    </message>
    <message>
        <source>%1, stage %2</source>
        <translation>%1，第 %2 级</translation>
    </message>
    <message>
        <source>The program has moved on</source>
        <translation>程序已继续运行</translation>
    </message>
</context>
<context>
    <name>tilescope::SettingsDialog</name>
    <message>
        <source>Settings</source>
        <translation>设置</translation>
    </message>
    <message>
        <source>The active environment, a .venv above the file, or python3</source>
        <translation>已激活的环境、文件上层的 .venv，或 python3</translation>
    </message>
    <message>
        <source>Browse...</source>
        <translation>浏览…</translation>
    </message>
    <message>
        <source>Python interpreter</source>
        <translation>Python 解释器</translation>
    </message>
    <message>
        <source>Python</source>
        <translation>Python</translation>
    </message>
    <message>
        <source>Time limit of a compile</source>
        <translation>单次编译的时间上限</translation>
    </message>
    <message>
        <source>s</source>
        <translation>秒</translation>
    </message>
    <message>
        <source>Memory limit of a compile</source>
        <translation>单次编译的内存上限</translation>
    </message>
    <message>
        <source>MiB</source>
        <translation>MiB</translation>
    </message>
    <message>
        <source>Size of the cache</source>
        <translation>缓存大小</translation>
    </message>
    <message>
        <source>Trusted folders</source>
        <translation>受信任的文件夹</translation>
    </message>
    <message>
        <source>Only scratch space and caches. Divide more paths by colons</source>
        <translation>仅限临时空间和缓存。多个路径用冒号分隔</translation>
    </message>
    <message>
        <source>A compile may write to</source>
        <translation>编译时可写入</translation>
    </message>
    <message>
        <source>Memory for all compiles</source>
        <translation>所有编译的总内存</translation>
    </message>
    <message>
        <source>Three quarters of the machine&apos;s</source>
        <translation>本机内存的四分之三</translation>
    </message>
</context>
<context>
    <name>tilescope::SharedBar</name>
    <message>
        <source>Shared memory against its limit</source>
        <translation>共享内存用量及其上限</translation>
    </message>
    <message>
        <source>limit %1</source>
        <translation>上限 %1</translation>
    </message>
</context>
<context>
    <name>tilescope::SimulatorEngine</name>
    <message>
        <source>The script is in its own Python, and will stop as its next kernel starts</source>
        <translation>脚本正在执行自己的 Python 代码，将在下一个内核开始时停止</translation>
    </message>
    <message>
        <source>%1 is now %2</source>
        <translation>%1 现在是 %2</translation>
    </message>
    <message>
        <source>%1 went from %2 to %3</source>
        <translation>%1 从 %2 变为 %3</translation>
    </message>
    <message>
        <source>, by a copy or a product begun at %1</source>
        <translation>，来自 %1 处发起的复制或矩阵乘</translation>
    </message>
    <message>
        <source>%1 has just been written</source>
        <translation>刚刚写入了 %1</translation>
    </message>
    <message>
        <source>Nothing in this launch wrote %1 before now</source>
        <translation>本次启动此前没有写入 %1</translation>
    </message>
    <message>
        <source>There is nothing earlier</source>
        <translation>已到最早的位置</translation>
    </message>
    <message>
        <source>The thread is about to end</source>
        <translation>线程即将结束</translation>
    </message>
    <message>
        <source>The launch is about to end</source>
        <translation>本次启动即将结束</translation>
    </message>
    <message>
        <source>The breakpoint&apos;s condition has no value: %1</source>
        <translation>无法对断点条件求值：%1</translation>
    </message>
    <message>
        <source>A breakpoint names a block or a thread that %1 lacks: its grid is %2, and its blocks are %3</source>
        <translation>某个断点指定了 %1 中不存在的线程块或线程：它的网格是 %2，线程块大小是 %3</translation>
    </message>
    <message>
        <source>%1 is being written, and gets its value once that is waited for</source>
        <translation>正在写入 %1，等待该操作完成后才有值</translation>
    </message>
    <message>
        <source>Paused in a repeat of the launch, with this block first</source>
        <translation>已在重新执行的启动中暂停，此线程块最先运行</translation>
    </message>
</context>
<context>
    <name>tilescope::SimulatorLink</name>
    <message>
        <source>The program has ended</source>
        <translation>程序已结束</translation>
    </message>
</context>
<context>
    <name>tilescope::SourceEditor</name>
    <message>
        <source>Explain %1</source>
        <translation>说明 %1</translation>
    </message>
    <message>
        <source>No problem on this line</source>
        <translation>本行没有问题</translation>
    </message>
</context>
<context>
    <name>tilescope::Sweep</name>
    <message>
        <source>No autotune configurations of %1 were found. Name the values to try, such as bm=64,128.</source>
        <translation>没有找到 %1 的自动调优配置。请给出要尝试的值，例如 bm=64,128。</translation>
    </message>
    <message>
        <source>The sweep goes on without %1. %2</source>
        <translation>扫描将在没有 %1 的情况下继续。%2</translation>
    </message>
</context>
<context>
    <name>tilescope::SweepCommands</name>
    <message>
        <source>&amp;Sweep Its Variants</source>
        <translation>扫描其变体(&amp;S)</translation>
    </message>
    <message>
        <source>St&amp;op the Sweep</source>
        <translation>停止扫描(&amp;O)</translation>
    </message>
    <message>
        <source>Sweep</source>
        <translation>扫描</translation>
    </message>
    <message>
        <source>Stop</source>
        <translation>停止</translation>
    </message>
    <message>
        <source>A sweep runs the file&apos;s code, so its folder must be trusted first.</source>
        <translation>扫描会运行文件中的代码，因此必须先信任其文件夹。</translation>
    </message>
    <message>
        <source>Looking for the kernel&apos;s arguments...</source>
        <translation>正在查找内核的参数...</translation>
    </message>
    <message>
        <source>Looking for its autotune configurations...</source>
        <translation>正在查找其自动调优配置...</translation>
    </message>
    <message>
        <source>Times need a GPU, and there is none. Choose a host that has one.</source>
        <translation>计时需要 GPU，而这里没有。请选择有 GPU 的主机。</translation>
    </message>
    <message>
        <source>Only variants that have been compiled can be compared.</source>
        <translation>只能比较已编译的变体。</translation>
    </message>
    <message>
        <source>The file no longer has the kernel %1.</source>
        <translation>文件中已没有内核 %1。</translation>
    </message>
    <message>
        <source>This file does not set %1, so the values are in a directive, which only Tilescope reads. Change them also where the kernel is called.</source>
        <translation>此文件没有设置 %1，因此这些值写在了只有 Tilescope 会读取的指令注释中。请同时修改调用该内核的地方。</translation>
    </message>
    <message>
        <source>Export the Sweep</source>
        <translation>导出扫描结果</translation>
    </message>
    <message>
        <source>%1 is the kernel&apos;s own file.</source>
        <translation>%1 是内核自己的文件。</translation>
    </message>
    <message>
        <source>This configuration has a hook with no name, so it must be copied by hand.</source>
        <translation>此配置带有匿名钩子，只能手动复制。</translation>
    </message>
    <message>
        <source>The code worked out %1, and a fixed value now overrules that. Check that the grid follows it, and that it suits other sizes.</source>
        <translation>%1 原本由代码算出，现已被固定值取代。请确认网格随之变化，且该值也适合其他尺寸。</translation>
    </message>
</context>
<context>
    <name>tilescope::SweepPane</name>
    <message>
        <source>Autotune configurations</source>
        <translation>自动调优配置</translation>
    </message>
    <message>
        <source>Hosts</source>
        <translation>主机</translation>
    </message>
    <message>
        <source>The hosts that share the work. With none, it is the project&apos;s</source>
        <translation>分担工作的主机。不选则使用项目的主机</translation>
    </message>
    <message>
        <source>Compare</source>
        <translation>比较</translation>
    </message>
    <message>
        <source>Compare the two variants that are selected</source>
        <translation>比较选中的两个变体</translation>
    </message>
    <message>
        <source>Apply</source>
        <translation>应用</translation>
    </message>
    <message>
        <source>Write the selected variant&apos;s values into the source</source>
        <translation>把选中变体的值写入源码</translation>
    </message>
    <message>
        <source>Export</source>
        <translation>导出</translation>
    </message>
    <message>
        <source>The variants that pass the filter</source>
        <translation>通过筛选的变体</translation>
    </message>
    <message>
        <source>Values to try, such as bm=64,128 stages=2..4 target=A100,H100</source>
        <translation>要尝试的值，例如 bm=64,128 stages=2..4 target=A100,H100</translation>
    </message>
    <message>
        <source>Values to try</source>
        <translation>要尝试的值</translation>
    </message>
    <message>
        <source>Take the kernel&apos;s own too. With no values, that is the default</source>
        <translation>同时使用内核自己的配置。未给出值时默认如此</translation>
    </message>
    <message>
        <source>Only compile</source>
        <translation>仅编译</translation>
    </message>
    <message>
        <source>Check on the simulator</source>
        <translation>在模拟器上检查</translation>
    </message>
    <message>
        <source>Check and time on the GPU</source>
        <translation>在 GPU 上检查并计时</translation>
    </message>
    <message>
        <source>What is done with each variant</source>
        <translation>对每个变体执行的操作</translation>
    </message>
    <message>
        <source>Filter, such as spills=0 registers&lt;200</source>
        <translation>筛选，例如 spill=0 registers&lt;200</translation>
    </message>
    <message>
        <source>Save as CSV...</source>
        <translation>保存为 CSV...</translation>
    </message>
    <message>
        <source>Save as JSON...</source>
        <translation>保存为 JSON...</translation>
    </message>
    <message>
        <source>Save the Pruned List...</source>
        <translation>保存剪枝后的列表...</translation>
    </message>
    <message>
        <source>Copy the Pruned List</source>
        <translation>复制剪枝后的列表</translation>
    </message>
    <message>
        <source>Upwards</source>
        <translation>纵轴</translation>
    </message>
    <message>
        <source>Across</source>
        <translation>横轴</translation>
    </message>
    <message>
        <source>against</source>
        <translation>对</translation>
    </message>
    <message>
        <source>Out of date: the file has changed.</source>
        <translation>已过期：文件已更改。</translation>
    </message>
    <message>
        <source>The filter cannot read %1. It takes a column, a relation and a value.</source>
        <translation>筛选器无法理解 %1。它需要列名、关系和值。</translation>
    </message>
</context>
<context>
    <name>tilescope::SweepPlot</name>
    <message>
        <source>Plot of the variants</source>
        <translation>变体散点图</translation>
    </message>
</context>
<context>
    <name>tilescope::SweepRuns</name>
    <message>
        <source>It had not ended after %1 s</source>
        <translation>%1 秒后仍未结束</translation>
    </message>
    <message>
        <source>The script ended while it ran. %1</source>
        <translation>脚本在它运行期间结束了。%1</translation>
    </message>
    <message>
        <source>The sweep goes on without %1. %2</source>
        <translation>扫描将在没有 %1 的情况下继续。%2</translation>
    </message>
    <message>
        <source>The script fails by itself, so nothing vouches for the outputs that this is compared with. %1</source>
        <translation>脚本本身就会失败，因此用于比较的输出没有保证。%1</translation>
    </message>
    <message>
        <source>%1 does not launch the kernel</source>
        <translation>%1 没有启动该内核</translation>
    </message>
    <message>
        <source>The script fails before the kernel&apos;s first launch has ended. %1</source>
        <translation>脚本在该内核的首次启动结束之前就失败了。%1</translation>
    </message>
    <message>
        <source>No GPU here runs %1</source>
        <translation>这里没有能运行 %1 的 GPU</translation>
    </message>
    <message>
        <source>No host is left to run it</source>
        <translation>已没有可以运行它的主机</translation>
    </message>
    <message>
        <source>The script did not get to its own checks, which vouch for the outputs that this is compared with</source>
        <translation>脚本没有执行到它自己的检查，而用于比较的输出要靠这些检查来保证</translation>
    </message>
    <message>
        <source>Results taken from the sweep that was interrupted: %1.</source>
        <translation>取自被中断的那次扫描的结果：%1 个。</translation>
    </message>
    <message>
        <source>%1 launches the kernel only with other arguments, such as %2</source>
        <translation>%1 只用其他参数启动该内核，例如 %2</translation>
    </message>
    <message>
        <source>The script&apos;s own launch, which this is compared with, has an error. %1</source>
        <translation>作为对照的、脚本自己的那次启动有错误。%1</translation>
    </message>
</context>
<context>
    <name>tilescope::ThreadsView</name>
    <message>
        <source>Thread</source>
        <translation>线程</translation>
    </message>
    <message>
        <source>Stands at</source>
        <translation>位置</translation>
    </message>
    <message>
        <source>Host</source>
        <translation>主机</translation>
    </message>
    <message>
        <source>grid %1, block %2</source>
        <translation>网格 %1，线程块 %2</translation>
    </message>
    <message>
        <source>Block %1</source>
        <translation>线程块 %1</translation>
    </message>
    <message>
        <source>Warp %1</source>
        <translation>线程束 %1</translation>
    </message>
    <message>
        <source>Lane %1: thread %2</source>
        <translation>通道 %1：线程 %2</translation>
    </message>
    <message>
        <source>Other resident blocks</source>
        <translation>其他驻留的线程块</translation>
    </message>
</context>
<context>
    <name>tilescope::TilePane</name>
    <message>
        <source>Stop in a kernel to see what its tiles hold</source>
        <translation>停在内核中即可查看各分块的内容</translation>
    </message>
    <message>
        <source>The program is not in one of its own kernels</source>
        <translation>程序不在它自己的内核中</translation>
    </message>
    <message>
        <source>Blue is negative and red positive; NaN is magenta and Inf yellow.</source>
        <translation>蓝色为负，红色为正；NaN 为品红，Inf 为黄色。</translation>
    </message>
    <message>
        <source> at </source>
        <translation>，位于 </translation>
    </message>
    <message>
        <source>; it was %1</source>
        <translation>；原为 %1</translation>
    </message>
    <message>
        <source>Save Tile</source>
        <translation>保存分块</translation>
    </message>
    <message>
        <source>NumPy (*.npy)</source>
        <translation>NumPy (*.npy)</translation>
    </message>
    <message>
        <source>Element</source>
        <translation>元素</translation>
    </message>
    <message>
        <source>Type an index, such as 3, 5</source>
        <translation>输入下标，例如 3, 5</translation>
    </message>
    <message>
        <source>Actions</source>
        <translation>操作</translation>
    </message>
    <message>
        <source>Who &amp;Wrote This Element?</source>
        <translation>谁写入了这个元素(&amp;W)</translation>
    </message>
    <message>
        <source>&amp;Go Back to That Write</source>
        <translation>回到那次写入(&amp;G)</translation>
    </message>
    <message>
        <source>Stop When It &amp;Changes</source>
        <translation>在它变化时停止(&amp;C)</translation>
    </message>
    <message>
        <source>Stop When It Turns &amp;NaN</source>
        <translation>在它变为 NaN 时停止(&amp;N)</translation>
    </message>
    <message>
        <source>Watch N&amp;othing</source>
        <translation>取消监视(&amp;O)</translation>
    </message>
    <message>
        <source>Compare with a &amp;Reference...</source>
        <translation>与参考数组比较(&amp;R)…</translation>
    </message>
    <message>
        <source>Compare With</source>
        <translation>选择参考数组</translation>
    </message>
    <message>
        <source>&amp;Save as .npy...</source>
        <translation>另存为 .npy(&amp;S)…</translation>
    </message>
    <message>
        <source>There are no tiles to show here</source>
        <translation>这里没有可显示的分块</translation>
    </message>
    <message>
        <source>Show the First</source>
        <translation>显示第一个</translation>
    </message>
    <message>
        <source>%1 is %2, and has no such element.</source>
        <translation>%1 是 %2，没有这个元素。</translation>
    </message>
    <message>
        <source>; the reference has %1</source>
        <translation>；参考值为 %1</translation>
    </message>
</context>
<context>
    <name>tilescope::TileView</name>
    <message>
        <source>Elements of a tile</source>
        <translation>分块的元素</translation>
    </message>
</context>
<context>
    <name>tilescope::TimelineView</name>
    <message>
        <source>Timeline</source>
        <translation>时间线</translation>
    </message>
    <message>
        <source>%1 cycles</source>
        <translation>%1 个周期</translation>
    </message>
</context>
<context>
    <name>tilescope::VariablesView</name>
    <message>
        <source>Name</source>
        <translation>名称</translation>
    </message>
    <message>
        <source>Value</source>
        <translation>值</translation>
    </message>
    <message>
        <source>Watch an expression; Delete removes one</source>
        <translation>监视表达式；按 Delete 移除</translation>
    </message>
    <message>
        <source>With line information alone, a kernel has no variables</source>
        <translation>仅有行号信息时，内核没有变量</translation>
    </message>
</context>
<context>
    <name>tilescope::WelcomePage</name>
    <message>
        <source>See what each line of a TileLang, Triton, cuTile, CuTe DSL, CUDA or HIP kernel becomes.</source>
        <translation>查看 TileLang、Triton、cuTile、CuTe DSL、CUDA 或 HIP 内核的每一行被编译成了什么。</translation>
    </message>
    <message>
        <source>Examples</source>
        <translation>示例</translation>
    </message>
    <message>
        <source>Recent</source>
        <translation>最近</translation>
    </message>
    <message>
        <source>On this machine</source>
        <translation>本机环境</translation>
    </message>
    <message>
        <source>Welcome to Tilescope</source>
        <translation>欢迎使用 Tilescope</translation>
    </message>
</context>
</TS>
