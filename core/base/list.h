/* An intrusive, circular, doubly linked list. The head and each link are a `list`. */
#ifndef CORE_BASE_LIST_H
#define CORE_BASE_LIST_H

#include <stdbool.h>
#include <stddef.h>

typedef struct list {
    struct list *previous, *next;
} list;

#define LIST_ITEM(link, type, member) ((type *)(void *)((char *)(link)-offsetof(type, member)))
/* The body may remove `link` itself, and no other. */
#define LIST_EACH(link, head)                                                                      \
    for (list * (link) = (head)->next, *link##_after = (link)->next; (link) != (head);             \
         (link) = link##_after, link##_after = (link)->next)

static inline void list_init(list *head) {
    head->previous = head->next = head;
}

static inline bool list_empty(const list *head) {
    return head->next == head;
}

static inline void list_append(list *head, list *link) {
    link->previous = head->previous;
    link->next = head;
    head->previous->next = link;
    head->previous = link;
}

/* Leaves `link` as an empty list, so that removing it again does nothing. */
static inline void list_remove(list *link) {
    link->previous->next = link->next;
    link->next->previous = link->previous;
    list_init(link);
}

#endif
