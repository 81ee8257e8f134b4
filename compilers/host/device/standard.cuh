/* The part of the C++ library that NVRTC has built in, less what the source has from the machine's
 * own library. */
#ifndef YOKE_HAS_NEW
YOKE_INLINE void *operator new(size_t, void *place) noexcept {
    return place;
}
YOKE_INLINE void *operator new[](size_t, void *place) noexcept {
    return place;
}
#endif

#ifndef YOKE_HAS_STD
namespace std {
template <class T> struct remove_reference { typedef T type; };
template <class T> struct remove_reference<T &> : remove_reference<T> {};
template <class T> struct remove_reference<T &&> : remove_reference<T> {};

template <class T> constexpr typename remove_reference<T>::type &&move(T &&value) noexcept {
    return static_cast<typename remove_reference<T>::type &&>(value);
}
template <class T> constexpr T &&forward(typename remove_reference<T>::type &value) noexcept {
    return static_cast<T &&>(value);
}
template <class T> constexpr T &&forward(typename remove_reference<T>::type &&value) noexcept {
    return static_cast<T &&>(value);
}

/* The compiler fills in these two members. */
template <class T> class initializer_list {
    const T *first = nullptr;
    size_t count = 0;
    constexpr initializer_list(const T *first, size_t count) : first(first), count(count) {
    }

  public:
    constexpr initializer_list() = default;
    constexpr size_t size() const {
        return count;
    }
    constexpr const T *begin() const {
        return first;
    }
    constexpr const T *end() const {
        return first + count;
    }
};
} // namespace std
#endif
