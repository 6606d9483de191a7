//! Maps and sets. Each is a list of entries, in the order of their keys as far as that is known.

pub mod collections {
    pub use crate::vec::{BinaryHeap, VecDeque, VecDeque as LinkedList};
    pub use hash_map::{HashMap, HashMap as BTreeMap};
    pub use hash_set::{HashSet, HashSet as BTreeSet};
    pub use {hash_map as btree_map, hash_set as btree_set};

    pub mod vec_deque {
        pub use crate::vec::VecDeque;
    }

    pub mod hash_map {
        use crate::engine::*;
        use crate::mem::replace;
        pub use HashMap as BTreeMap;

        #[derive(Clone)]
        pub struct Pair<K, V> { _id: I, _key: K, _value: V }

        /// A slot. A join forgets a plain number, but keeps apart the states that differ in an `_at` of a list.
        pub struct Found { _list: *mut [T], _at: usize }

        #[derive(Clone)]
        pub struct HashMap<K, V> { _entries: Vec<Pair<K, V>> }

        impl<K, V> HashMap<K, V> {
            pub fn new() -> Self { HashMap { _entries: Vec::new() } }
            pub fn default() -> Self { HashMap::new() }
            pub fn with_capacity(capacity: usize) -> Self { HashMap::new() }
            pub fn with_hasher(hasher: S) -> Self { HashMap::new() }
            pub fn from_iter(items: I) -> Self { let mut map = HashMap::new(); map.extend(items); map }
            pub fn from(items: I) -> Self { HashMap::from_iter(items) }

            fn _list(&self) -> *mut [T] { self._entries._block }
            fn _pair(&self, at: usize) -> &mut Pair<K, V> { if at == -2 { any() } else { slot(self._list(), at) } }
            fn _remove(&self, at: usize) -> (K, V) { if at == -2 { any() } else { remove(self._list(), at)._split() } }

            /// The key's slot, or -2 for an entry that cannot be told. It is unknown if the entries are not followed.
            fn _find(&self, key: &Q) -> Option<Found> {
                if !is_known(self._list()) { return any(); }
                let found = Found { _list: self._list(), _at: find_key(self._list(), key_of(key)) };
                if found._at == -1 { None } else { Some(found) }
            }

            fn _add(&self, key: K, value: V) -> usize {
                let id = key_of(&key);
                let at = place_key(self._list(), id);
                insert(self._list(), at, Pair { _id: id, _key: key, _value: value });
                at
            }

            /// A key that may or may not be there is taken to be new, and what it displaces is unknown.
            fn insert(&mut self, key: K, value: V) -> Option<V> {
                if !is_known(self._list()) { return unseen(key, value); }
                match exact_key(self._list(), key_of(&key)) {
                    -1 => { self._add(key, value); None }
                    -2 => { self._add(key, value); any() }
                    at => Some(replace(&mut self._pair(at)._value, value)),
                }
            }

            fn extend(&mut self, items: I) { for (key, value) in items { self.insert(key, value); } }
            fn append(&mut self, other: &mut Self) { self.extend(other.drain()) }
            fn reserve(&mut self, more: usize) {}
            fn len(&self) -> usize { if self._entries.is_empty() { 0 } else { any() } }
            fn is_empty(&self) -> bool { self._entries.is_empty() }
            fn clear(&mut self) { self._entries.clear() }
            fn contains_key(&self, key: &Q) -> bool { self._find(key).is_some() }
            fn get(&self, key: &Q) -> Option<&V> { self.get_mut(key) }
            fn get_mut(&mut self, key: &Q) -> Option<&mut V> { Some(&mut self._pair(self._find(key)?._at)._value) }
            fn get_key_value(&self, key: &Q) -> Option<(&K, &V)> { Some(self._pair(self._find(key)?._at)._parts()) }
            fn index(&self, key: Q) -> &V { self.get_mut(&key).unwrap() }
            fn remove(&mut self, key: &Q) -> Option<V> { Some(self.remove_entry(key)?.1) }
            fn remove_entry(&mut self, key: &Q) -> Option<(K, V)> { Some(self._remove(self._find(key)?._at)) }
            fn retain(&mut self, mut f: F) { self._entries.retain(move |pair| f(&pair._key, &mut pair._value)) }

            fn iter(&self) -> I { self.iter_mut() }
            fn iter_mut(&mut self) -> I { self._each(|pair| pair._parts()) }
            fn keys(&self) -> I { self._each(|pair| &pair._key) }
            fn values(&self) -> I { self.values_mut() }
            fn values_mut(&mut self) -> I { self._each(|pair| &mut pair._value) }
            fn _each(&self, f: F) -> I { if is_known(self._list()) { self._entries.iter_mut().map(f) } else { any() } }
            fn drain(&mut self) -> I { self._entries.drain(..).map(Pair::_split) }
            fn into_iter(mut self) -> I { self.drain() }
            fn into_keys(mut self) -> I { self.drain().map(|(key, _)| key) }
            fn into_values(mut self) -> I { self.drain().map(|(_, value)| value) }

            fn first_key_value(&self) -> Option<(&K, &V)> { Some(self._entries.first_mut()?._parts()) }
            fn last_key_value(&self) -> Option<(&K, &V)> { Some(self._entries.last_mut()?._parts()) }
            fn pop_first(&mut self) -> Option<(K, V)> { Some(self._entries.pop_front()?._split()) }
            fn pop_last(&mut self) -> Option<(K, V)> { Some(self._entries.pop()?._split()) }

            fn entry(&mut self, key: K) -> Entry<K, V> {
                if !is_known(self._list()) { return unseen(key); }
                match self._find(&key) {
                    Some(found) => Entry::Occupied(OccupiedEntry { _map: self, _at: found._at }),
                    None => Entry::Vacant(VacantEntry { _map: self, _key: key }),
                }
            }
        }

        impl<K, V> Pair<K, V> {
            fn _parts(&mut self) -> (&K, &mut V) { (&self._key, &mut self._value) }
            fn _split(self) -> (K, V) { (self._key, self._value) }
        }

        pub enum Entry<K, V> { Occupied(OccupiedEntry<K, V>), Vacant(VacantEntry<K, V>) }
        pub struct OccupiedEntry<K, V> { _map: &mut HashMap<K, V>, _at: usize }
        pub struct VacantEntry<K, V> { _map: &mut HashMap<K, V>, _key: K }

        impl<K, V> Entry<K, V> {
            fn or_insert(self, value: V) -> &mut V { self.or_insert_with(|| value) }
            fn or_insert_with(self, f: impl Fn() -> V) -> &mut V { self.or_insert_with_key(|_| f()) }
            fn or_default(self) -> &mut V { self.or_insert_with(V::default) }
            fn and_modify(mut self, f: F) -> Self { if let Entry::Occupied(entry) = &mut self { f(entry.get_mut()); } self }

            fn or_insert_with_key(self, f: F) -> &mut V {
                match self {
                    Entry::Occupied(entry) => entry.into_mut(),
                    Entry::Vacant(entry) => { let value = f(&entry._key); entry.insert(value) }
                }
            }
        }

        impl<K, V> OccupiedEntry<K, V> {
            fn key(&self) -> &K { &self._map._pair(self._at)._key }
            fn get(&self) -> &V { self.get_mut() }
            fn get_mut(&mut self) -> &mut V { &mut self._map._pair(self._at)._value }
            fn into_mut(mut self) -> &mut V { self.get_mut() }
            fn insert(&mut self, value: V) -> V { replace(self.get_mut(), value) }
            fn remove(self) -> V { self.remove_entry().1 }
            fn remove_entry(self) -> (K, V) { self._map._remove(self._at) }
        }

        impl<K, V> VacantEntry<K, V> {
            fn key(&self) -> &K { &self._key }
            fn insert(self, value: V) -> &mut V { let at = self._map._add(self._key, value); &mut self._map._pair(at)._value }
        }
    }

    pub mod hash_set {
        use super::HashMap;
        use crate::engine::*;
        pub use HashSet as BTreeSet;

        #[derive(Clone)]
        pub struct HashSet<T> { _map: HashMap<T, ()> }

        impl<T> HashSet<T> {
            pub fn new() -> Self { HashSet { _map: HashMap::new() } }
            pub fn default() -> Self { HashSet::new() }
            pub fn with_capacity(capacity: usize) -> Self { HashSet::new() }
            pub fn from_iter(items: I) -> Self { let mut set = HashSet::new(); set.extend(items); set }
            pub fn from(items: I) -> Self { HashSet::from_iter(items) }
            fn insert(&mut self, value: T) -> bool { self._map.insert(value, ()).is_none() }
            fn extend(&mut self, items: I) { for item in items { self.insert(item); } }
            fn len(&self) -> usize { self._map.len() }
            fn is_empty(&self) -> bool { self._map.is_empty() }
            fn clear(&mut self) { self._map.clear() }
            fn contains(&self, value: &Q) -> bool { self._map.contains_key(value) }
            fn get(&self, value: &Q) -> Option<&T> { Some(self._map.get_key_value(value)?.0) }
            fn take(&mut self, value: &Q) -> Option<T> { Some(self._map.remove_entry(value)?.0) }
            fn remove(&mut self, value: &Q) -> bool { self.take(value).is_some() }
            fn retain(&mut self, mut f: F) { self._map.retain(move |key, _| f(key)) }
            fn iter(&self) -> I { self._map.keys() }
            fn drain(&mut self) -> I { self._map.drain().map(|(key, _)| key) }
            fn into_iter(self) -> I { self._map.into_keys() }
            fn first(&self) -> Option<&T> { Some(self._map.first_key_value()?.0) }
            fn last(&self) -> Option<&T> { Some(self._map.last_key_value()?.0) }
            fn pop_first(&mut self) -> Option<T> { Some(self._map.pop_first()?.0) }
            fn pop_last(&mut self) -> Option<T> { Some(self._map.pop_last()?.0) }
        }
    }
}
