// Imitates what the commands rely on in a TVM from before tvm-ffi: its layouts, its names and tvm::Dump.
#include <cstdint>
#include <cstring>
#include <iostream>

namespace tvm::runtime {

struct Object {
    uint32_t type_index_ = 0;
    int32_t ref_counter_ = 1;
    void (*deleter_)(Object*) = nullptr;
};

template<typename T>
struct ObjectPtr {
    T* data_;
};

struct ObjectRef {
    ObjectPtr<Object> data_;
};

struct DataType {
    uint8_t code = 0, bits = 32;
    uint16_t lanes = 1;
};

struct StringObj : Object {
    const char* data;
    uint64_t size;
};

struct ArrayNode : Object {
    int64_t size_, capacity_;
    ObjectRef items[2];
};

struct SmallMapNode : Object {
    uint64_t slots_, size_;
    ObjectRef key, value;
};

struct SimpleObjAllocator {
    template<typename T>
    struct Handler {
        static void Deleter_(Object* object) { delete static_cast<T*>(object); }
    };
};

} // namespace tvm::runtime

namespace tvm {
using namespace runtime;

struct PrimExprNode : Object {
    DataType dtype;
};

struct IntImmNode : PrimExprNode {
    int64_t value;
};

struct AddNode : PrimExprNode {
    ObjectRef a, b;
};

enum Index { kString, kArray, kMap, kIntImm, kAdd };

template<typename T>
ObjectRef make(Index index, T node)
{
    node.type_index_ = index;
    node.deleter_ = SimpleObjAllocator::Handler<T>::Deleter_;
    return {{new T(node)}};
}

void print(const Object* node)
{
    if (node->type_index_ == kIntImm) {
        std::cerr << static_cast<const IntImmNode*>(node)->value;
    } else if (node->type_index_ == kAdd) {
        print(static_cast<const AddNode*>(node)->a.data_.data_);
        std::cerr << " + ";
        print(static_cast<const AddNode*>(node)->b.data_.data_);
    } else {
        std::cerr << "container";
    }
}

void Dump(const ObjectRef& node)
{
    print(node.data_.data_);
    std::cerr << "\n";
}

} // namespace tvm

#ifdef TYPE_KEYS
extern "C" int TVMObjectTypeIndex2Key(unsigned index, char** key)
{
    const char* keys[] = {"runtime.String", "Array", "Map", "IntImm", "tir.Add"};
    if (index > tvm::kAdd)
        return -1;
    *key = strdup(keys[index]);
    return 0;
}
#endif

void checkpoint(const tvm::ObjectRef& sum, const tvm::ObjectRef& map) {}

int main()
{
    using namespace tvm;
    ObjectRef two = make(kIntImm, IntImmNode{{}, 2});
    ObjectRef sum = make(kAdd, AddNode{{}, two, make(kIntImm, IntImmNode{{}, 40})});
    ObjectRef array = make(kArray, ArrayNode{{}, 2, 2, {two, sum}});
    checkpoint(sum, make(kMap, SmallMapNode{{}, 1, 1, make(kString, StringObj{{}, "terms", 5}), array}));
    std::cerr << "stderr is back\n";
}
