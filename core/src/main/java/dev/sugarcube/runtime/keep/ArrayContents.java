package dev.sugarcube.runtime.keep;

import java.util.function.Consumer;

/** The elements of an array of references. */
final class ArrayContents implements Contents {
    @Override
    public void forEachReference(Object object, Consumer<Object> action) {
        for (Object element : (Object[]) object) {
            if (element != null) {
                action.accept(element);
            }
        }
    }

    @Override
    public Object copy(Object object) {
        return ((Object[]) object).clone();
    }

    @Override
    public boolean isReference(int slot) {
        return true;
    }

    @Override
    public int slots(Object object) {
        return ((Object[]) object).length;
    }

    @Override
    public boolean areSame(Object first, Object second, int slot) {
        return ((Object[]) first)[slot] == ((Object[]) second)[slot];
    }

    @Override
    public void move(Object from, Object to, int slot) {
        ((Object[]) to)[slot] = ((Object[]) from)[slot];
    }
}
