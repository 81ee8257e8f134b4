#include "request.h"

#include <errno.h>
#include <sys/socket.h>

static bool send_all(int socket, const void *data, size_t size) {
    for (const char *at = data; size > 0;) {
        ssize_t sent = send(socket, at, size, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return false;
        at += sent > 0 ? sent : 0;
        size -= sent > 0 ? (size_t)sent : 0;
    }
    return true;
}

static bool receive_more(int socket, text *to, size_t size) {
    char part[1 << 14];
    while (size > 0 && !to->failed) {
        ssize_t got = recv(socket, part, size < sizeof part ? size : sizeof part, 0);
        if (got == 0 || (got < 0 && errno != EINTR))
            return false;
        text_append(to, part, got > 0 ? (size_t)got : 0);
        size -= got > 0 ? (size_t)got : 0;
    }
    return !to->failed;
}

bool message_send(int socket, const text *blob) {
    uint64_t size = blob->size;
    return !blob->failed && send_all(socket, &size, sizeof size) &&
           send_all(socket, blob->data, blob->size);
}

bool message_receive(int socket, text *blob) {
    text header = {0};
    bool is_whole = receive_more(socket, &header, sizeof(uint64_t));
    blob_reader from = {header.data, header.size, false};
    is_whole = is_whole && receive_more(socket, blob, blob_take_number(&from));
    text_free(&header);
    return is_whole;
}
