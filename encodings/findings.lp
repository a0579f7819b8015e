% The lightest set of ranked findings whose removal resolves a cluster of clashes.
% Input: clash(C,K): finding K is one of the set C, which no graph fits. weight(K,W): its whole-number weight.

% Generate
{ dropped(K) } :- weight(K,_).

% Test
:- clash(C,_), not dropped(K) : clash(C,K).

% Optimise
:~ dropped(K), weight(K,W). [W,K]

% Display
#show dropped/1.
