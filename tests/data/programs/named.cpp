// Named tvm-ffi references of each kind, and objects whose printers misbehave.
#include <tvm/ffi/container/array.h>
#include <tvm/ffi/optional.h>
#include <tvm/ffi/reflection/registry.h>

#include <atomic>
#include <cstdio>
#include <malloc.h>
#include <thread>
#include <unistd.h>

namespace ffi = tvm::ffi;

struct ShapeNode : ffi::Object {
    ffi::String name;
    TVM_FFI_DECLARE_OBJECT_INFO("test.Shape", ShapeNode, ffi::Object);
};

struct TileNode : ShapeNode {
    int rows = -3;
    unsigned char mask = 200;
    ffi::Optional<int64_t> stages = 2;
    std::string note = "made anew by its getter";
    ffi::ObjectRef inner;
    ffi::Any unreflected = 11;
    TVM_FFI_DECLARE_OBJECT_INFO_FINAL("test.Tile", TileNode, ShapeNode);
};

struct Holder {
    ffi::ObjectRef first;
    ffi::ObjectRef second;
};

std::atomic<long> ticks;
std::atomic<bool> done;

void checkpoint() {}

int heapInUse()
{
    return int(mallinfo2().uordblks);
}

ffi::String print(const TileNode* tile, ffi::Function)
{
    checkpoint();
    if (tile->name == "crash")
        *static_cast<volatile int*>(nullptr) = 1;
    if (tile->name == "throw")
        TVM_FFI_THROW(ValueError) << "no\nway";
    while (tile->name == "hang")
        usleep(1000);
    return "tile " + tile->name;
}

ffi::ObjectRef make(const char* name)
{
    auto tile = ffi::make_object<TileNode>();
    tile->name = name;
    return ffi::ObjectRef(tile);
}

const ffi::Object* raw(const ffi::ObjectRef& reference)
{
    checkpoint();
    return reference.get();
}

void inspect(const ffi::ObjectRef& reference, ffi::ObjectPtr<TileNode> owner)
{
    const ShapeNode* pointer = owner.get();
    const ffi::ObjectRef* indirect = &reference;
    ffi::Any any = reference, number = 42;
    ffi::AnyView view = reference;
    ffi::String small = "short", large = "longer than seven bytes";
    ffi::Array<ffi::ObjectRef> array{reference, owner->inner};
    ffi::ObjectRef null, crash = make("crash"), throws = make("throw"), hang = make("hang");
    ffi::ObjectRef pair[2] = {reference, owner->inner};
    Holder holder{reference, owner->inner}, *held = &holder;
    const ffi::Object* freed = make("freed").get();
    TVMFFIObject forged{(1ull << 32) + 1, 5000, 0, {reinterpret_cast<void (*)(void*, int)>(checkpoint)}};
    int free = 7;
    checkpoint();
}

int main()
{
    namespace reflection = ffi::reflection;
    reflection::ObjectDef<ShapeNode>().def_ro("name", &ShapeNode::name);
    reflection::ObjectDef<TileNode>()
        .def_ro("rows", &TileNode::rows)
        .def_ro("mask", &TileNode::mask)
        .def_ro("stages", &TileNode::stages)
        .def_ro("note", &TileNode::note)
        .def_ro("inner", &TileNode::inner);
    reflection::TypeAttrDef<TileNode>().def("__ffi_repr__", print);

    std::thread ticker([] {
        while (!done)
            ++ticks;
    });
    auto tile = ffi::make_object<TileNode>();
    tile->name = "outer";
    tile->inner = make("inner");
    inspect(ffi::ObjectRef(tile), tile);
    done = true;
    ticker.join();
    std::printf("references: %d\n", int(tile.use_count()));
}
